#include "core/css/selector.hpp"

#include <functional>

#include "core/css/syntax.hpp"

namespace junkd::css {
namespace {

constexpr std::uint32_t tag_specificity = 1;
constexpr std::uint32_t class_specificity = 1U << 10U;
constexpr std::uint32_t id_specificity = 1U << 20U;
constexpr std::size_t most_parts = 200;  // so that one kind of specificity cannot carry over into the next

bool is_combinator(char c) { return is_space(c) || c == '>' || c == '+' || c == '~'; }

// Browsers drop a rule with a name such as .1a, which junkd does not tell from an escaped one.
bool is_valid(std::string_view name) {
  if (name.starts_with('-')) name.remove_prefix(1);
  return !name.empty() && !is_digit(name[0]);
}

// Letter case counts or not, by the attribute and by the mode that a client is in.
Certainty compare(std::string_view found, std::string_view wanted) {
  return found == wanted                             ? Certainty::yes
         : ascii::equal_ignoring_case(found, wanted) ? Certainty::maybe
                                                     : Certainty::no;
}

Certainty passes(const Selector::Test& test, std::string_view value, Budget& budget) {
  const std::string_view wanted = test.value;
  budget.spend(test.comparison == '~'   ? value.size() / 4
               : test.comparison == '*' ? value.size() * wanted.size()
                                        : wanted.size() / 4);
  if (wanted.empty() && test.comparison != '=')
    return test.comparison == '\0' ? Certainty::yes : Certainty::no;
  auto best = Certainty::no;
  switch (test.comparison) {
    case '~':
      while (!value.empty()) best = std::max(best, compare(take_next(value, std::not_fn(is_space)), wanted));
      return best;
    case '*':
      for (; value.size() >= wanted.size() && !budget.is_spent(); value.remove_prefix(1))
        best = std::max(best, compare(value.substr(0, wanted.size()), wanted));
      return best;
    case '^':
      return compare(value.substr(0, wanted.size()), wanted);
    case '$':
      return compare(value.substr(value.size() - std::min(value.size(), wanted.size())), wanted);
    case '|':
      return compare(value.substr(0, value.find('-', wanted.size())), wanted);
    default:
      return compare(value, wanted);
  }
}

}  // namespace

Selector::Selector(std::string_view text) : compounds_(1) {
  text = trimmed(text);
  if (text.empty() || is_combinator(text.front()) || is_combinator(text.back())) doubt();
  for (std::size_t parts = 0; !text.empty(); ++parts) {
    const auto gap = take_while(text, is_combinator);
    const auto combinator = trimmed(gap);
    if (combinator.size() > 1 || combinator == "+" || combinator == "~" ||
        parts % most_parts == most_parts - 1) {
      // What is asked of a sibling, and of all before it, is left open.
      compounds_.assign(1, {});
      doubt();
    } else if (parts > 0 && !gap.empty()) {
      compounds_.push_back({.is_child = combinator == ">"});
    }
    if (!text.empty()) take_simple(text);
  }
}

void Selector::take_simple(std::string_view& text) {
  Compound& compound = compounds_.back();
  const char mark = text[0];
  if (in_name(mark) || (mark == '\\' && text.size() > 1)) {
    compound.tag = ascii::lower(take_name(text));
    specificity_ += tag_specificity;
    if (!is_valid(compound.tag) || !compound.tests.empty()) doubt();
    return;
  }
  text.remove_prefix(1);
  if (mark == '.' || mark == '#') {
    compound.tests.push_back({mark == '.' ? "class" : "id", take_name(text), mark == '.' ? '~' : '='});
    specificity_ += mark == '.' ? class_specificity : id_specificity;
    if (!is_valid(compound.tests.back().value)) doubt();
  } else if (mark == '[') {
    static constexpr CharacterSet closes([](char c) { return c == ']'; });
    read_attribute_test(trimmed(take_balanced(text, closes)));
    take_until(text, ']');
  } else if (mark == ':') {
    take_pseudo(text);
  } else if (mark != '*' || !compound.tag.empty() || !compound.tests.empty()) {
    if (mark == '|') compound.tag.clear();  // that was a namespace
    doubt();
  }
}

void Selector::read_attribute_test(std::string_view text) {
  specificity_ += class_specificity;
  Test test{ascii::lower(take_name(text))};
  if (text = trimmed(text); !text.empty()) {
    const auto before = take_until(text, '=');
    test.comparison = before.empty() ? '=' : before[0];
    text = trimmed(text);
    const bool is_quoted = text.starts_with('"') || text.starts_with('\'');
    if (is_quoted) {
      const char quote = text[0];
      text.remove_prefix(1);
      test.value = take_until(text, quote);
    } else {
      test.value = take_name(text);
    }
    const bool is_known = before.size() <= 1 && std::string_view("=~*^$|").find(test.comparison) != text.npos;
    if (!is_known || test.value.find('\\') != text.npos) return doubt();
    if (!text.empty() || (!is_quoted && !is_valid(test.value))) doubt();
  }
  if (test.attribute.empty()) return doubt();
  compounds_.back().tests.push_back(std::move(test));
}

void Selector::take_pseudo(std::string_view& text) {
  if (text.starts_with(':')) text.remove_prefix(1);
  const auto name = take_name(text);
  if (text.starts_with('(')) {
    static constexpr CharacterSet closes([](char c) { return c == ')'; });
    text.remove_prefix(1);
    take_balanced(text, closes);
    take_until(text, ')');
  }
  if (is_among(name, "root")) compounds_.back().tag = "html";
  const bool is_other_text = is_among(name, "before after marker placeholder selection -moz-selection") ||
                             ascii::starts_with_ignoring_case(name, "-webkit-scrollbar");
  certainty_ = std::min(certainty_, is_other_text ? Certainty::no : Certainty::maybe);
}

Certainty Selector::match(const html::Tree& tree, const html::Element& element, Budget& budget) const {
  const Certainty found = match(compounds_.size() - 1, tree, element, budget);
  return std::min(certainty_, budget.is_spent() ? Certainty::maybe : found);
}

Certainty Selector::match(std::size_t index, const html::Tree& tree, const html::Element& element,
                          Budget& budget) const {
  const Compound& compound = compounds_[index];
  budget.spend(1);
  if (!compound.tag.empty() && compound.tag != element.tag) return Certainty::no;
  auto own = Certainty::yes;
  for (const Test& test : compound.tests) {
    budget.spend(1 + tree.attributes_of(element).size());
    const auto value = tree.attribute(element, test.attribute);
    own = std::min(own, value && !budget.is_spent() ? passes(test, *value, budget) : Certainty::no);
    if (own == Certainty::no) return own;
  }
  if (index == 0) return own;

  auto outer = Certainty::no;
  for (const auto* above = tree.parent_of(element); above != nullptr && outer < own && !budget.is_spent();
       above = compound.is_child ? nullptr : tree.parent_of(*above)) {
    outer = std::max(outer, match(index - 1, tree, *above, budget));
  }
  return std::min(own, outer);
}

}  // namespace junkd::css
