#include "core/css/sheet.hpp"

#include <functional>
#include <limits>

#include "core/css/syntax.hpp"

namespace junkd::css {
namespace {

constexpr int deepest_block = 8;
constexpr CharacterSet is_comma([](char c) { return c == ','; });
constexpr CharacterSet opens_block([](char c) { return c == '{'; });
constexpr CharacterSet ends_statement([](char c) { return c == '{' || c == ';'; });

// What lies in the braces that `css` starts with, if it does. Takes them, or else one character.
std::optional<std::string_view> take_block(std::string_view& css) {
  static constexpr CharacterSet closes([](char c) { return c == '}'; });
  const bool is_block = css.starts_with('{');
  css.remove_prefix(css.empty() ? 0 : 1);
  if (!is_block) return std::nullopt;
  const auto block = take_balanced(css, closes);
  take_until(css, '}');
  return block;
}

// Mail is read on screens of every size.
Certainty media_apply(std::string_view queries) {
  auto best = trimmed(queries).empty() ? Certainty::yes : Certainty::no;
  for (; !queries.empty(); take_while(queries, is_comma)) {
    auto query = trimmed(take_balanced(queries, is_comma));
    auto medium = take_component(query);
    if (is_among(medium, "only")) medium = take_component(query);
    if (is_among(medium, "print speech")) continue;
    best =
        std::max(best, is_among(medium, "all screen") && query.empty() ? Certainty::yes : Certainty::maybe);
  }
  return best;
}

bool is_for_the_dark(std::string_view query) {
  std::string bare;
  std::ranges::remove_copy_if(query, std::back_inserter(bare), is_space);
  return is_among(bare, "(prefers-color-scheme:dark) screenand(prefers-color-scheme:dark)");
}

std::string key_of(const Selector::Compound& subject) {
  for (const auto& [attribute, value, comparison] : subject.tests) {
    if (attribute == "id" && comparison == '=') return '#' + ascii::lower(value);
    if (attribute == "class" && comparison == '~') return '.' + ascii::lower(value);
  }
  return subject.tests.empty() ? subject.tag : '[' + subject.tests.front().attribute;
}

}  // namespace

Sheet::Sheet(const html::Tree& tree) : tree_(tree) {
  for (const html::Step& step : tree.steps()) {
    const html::Element& element = tree.element(step.element);
    if (step.kind == html::Step::Kind::text && element.tag == "style") read_element(element, step.text);
    if (step.kind == html::Step::Kind::start && element.tag == "link" &&
        holds_ignoring_case(tree.attribute(element, "rel").value_or(""), "stylesheet")) {
      add_import(tree.attribute(element, "href").value_or(""));
    }
  }
}

void Sheet::read_element(const html::Element& element, std::string_view text) {
  bool is_plain = is_among(tree_.attribute(element, "type").value_or("text/css"), "text/css") &&
                  !tree_.attribute(element, "title");
  for (const auto* above = tree_.parent_of(element); above != nullptr; above = tree_.parent_of(*above)) {
    is_plain = is_plain && !above->is(html::trait::not_displayed | html::trait::may_hide);
  }
  const Certainty applies = media_apply(tree_.attribute(element, "media").value_or(""));
  std::string storage;
  read_rules(without_comments(text, storage),
             {std::min(applies, is_plain ? Certainty::yes : Certainty::maybe)});
}

void Sheet::read_rules(std::string_view css, Context context) {
  while (take_while(css, is_space), !css.empty()) {
    if (css.starts_with("<!--") || css.starts_with("-->")) {
      css.remove_prefix(css.starts_with('<') ? 4 : 3);
      continue;
    }
    const auto prelude = take_balanced(css, css.starts_with('@') ? ends_statement : opens_block);
    const auto block = take_block(css).value_or("");
    if (prelude.starts_with('@')) {
      read_at_rule(prelude, block, context, {});
    } else {
      read_block(prelude, block, context);
    }
  }
}

// `selectors` are those of the rule that it is nested in, if any.
void Sheet::read_at_rule(std::string_view prelude, std::string_view block, Context context,
                         std::string_view selectors) {
  prelude.remove_prefix(1);
  const auto name = take_name(prelude);
  if (is_among(name, "import")) return add_import(prelude);
  if (!is_among(name, "media supports layer container scope document -moz-document starting-style")) return;
  context.certainty =
      std::min(context.certainty, is_among(name, "media") ? media_apply(prelude) : Certainty::maybe);
  context.is_dark = context.is_dark || is_for_the_dark(prelude);
  if (++context.depth > deepest_block) return add_unknown_rules();
  selectors.empty() ? read_rules(block, context) : read_block(selectors, block, context);
}

void Sheet::read_block(std::string_view selectors, std::string_view block, Context context) {
  if (context.certainty == Certainty::no) return;
  const auto begin = declarations_.size();
  std::vector<std::pair<std::string_view, std::string_view>> nested;
  while (!block.empty()) {
    const auto statement = trimmed(take_balanced(block, ends_statement));
    if (const auto inner = take_block(block)) {
      nested.emplace_back(statement, *inner);
    } else {
      read_declaration(statement, declarations_);
    }
  }
  // Colours for the dark come in pairs, which ranges would mix up with those for the light.
  const auto is_dark_colour = [&](const Declaration& it) {
    return context.is_dark && it.aspect >= ink_red && it.aspect <= ground_picture;
  };
  const auto own = declarations_.begin() + static_cast<std::ptrdiff_t>(begin);
  declarations_.erase(std::remove_if(own, declarations_.end(), is_dark_colour), declarations_.end());
  add_rules(selectors, begin, nested.empty() ? context.certainty : Certainty::maybe);

  // A nested rule is taken without what the outer one asks for.
  context.certainty = Certainty::maybe;
  if (!nested.empty() && ++context.depth > deepest_block) return add_unknown_rules();
  for (const auto& [prelude, inner] : nested) {
    prelude.starts_with('@') ? read_at_rule(prelude, inner, context, "*")
                             : read_block(prelude, inner, context);
  }
}

// Takes the declarations from `begin` to the end.
void Sheet::add_rules(std::string_view selectors, std::size_t begin, Certainty certainty) {
  if (begin == declarations_.size()) return;
  std::vector<Selector> list;
  for (bool more = true; more; selectors.remove_prefix(more ? 1 : 0)) {
    // One selector that a browser does not know takes the whole rule with it.
    if (list.emplace_back(take_balanced(selectors, is_comma)).certainty() != Certainty::yes)
      certainty = Certainty::maybe;
    more = !selectors.empty();
  }
  for (Selector& selector : list) {
    if (selector.certainty() == Certainty::no) continue;
    const auto key = key_of(selector.subject());
    has_attribute_keys_ = has_attribute_keys_ || key.starts_with('[');
    rules_by_key_[key].push_back(rules_.size());
    rules_.push_back({std::move(selector), certainty, begin, declarations_.size()});
  }
}

// Clients load no sheet from the web unasked, but one may come with the message.
void Sheet::add_import(std::string_view target) {
  const auto holds = [&](std::string_view text) { return holds_ignoring_case(target, text); };
  if (holds("data:") || holds("cid:") || holds("\\")) add_unknown_rules();
}

void Sheet::add_unknown_rules() {
  const auto begin = declarations_.size();
  read_declaration("all: revert !important", declarations_);
  add_rules("*", begin, Certainty::maybe);
}

void Sheet::match(const html::Element& element, Budget& budget, std::vector<Match>& matches) const {
  if (rules_.empty()) return;
  const auto first = std::ssize(matches);
  std::string key;
  const auto match_under = [&](std::string_view mark, std::string_view name) {
    key = mark;
    for (const char c : name) key += ascii::lower(c);
    const auto found = rules_by_key_.find(key);
    if (found == rules_by_key_.end()) return;
    for (const std::size_t index : found->second) {
      if (budget.is_spent()) return;
      const auto& [selector, certainty, begin, end] = rules_[index];
      const Certainty applies = std::min(certainty, selector.match(tree_, element, budget));
      if (applies == Certainty::no) continue;
      budget.spend(end - begin);
      // A rule in doubt may also be of any strength.
      const bool is_sure = applies == Certainty::yes;
      matches.push_back({std::span(declarations_).first(end).subspan(begin), is_sure,
                         is_sure ? selector.specificity() : std::numeric_limits<std::uint32_t>::max()});
    }
  };
  match_under("", "");
  match_under("", element.tag);
  for (auto [name, value] : tree_.attributes_of(element)) {
    budget.spend(1);
    if (has_attribute_keys_) match_under("[", name);
    if (name != "id" && name != "class") continue;
    budget.spend(value.size());
    if (name == "id") match_under("#", value);
    while (name == "class" && !value.empty()) match_under(".", take_next(value, std::not_fn(is_space)));
  }
  std::sort(matches.begin() + first, matches.end(), [](const Match& a, const Match& b) {
    return std::pair(a.specificity, a.declarations.data()) < std::pair(b.specificity, b.declarations.data());
  });
}

}  // namespace junkd::css
