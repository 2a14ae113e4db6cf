#include "core/html/tree.hpp"

#include <array>
#include <utility>

#include "core/mail/text_search.hpp"

namespace junkd::html {
namespace {

using namespace trait;

constexpr std::uint32_t cell_mark = 0;  // among the formatting elements
constexpr std::size_t most_alike = 3;   // of those, as in a browser
constexpr Traits table_frame = table | row_group | row;

Tokeniser::Content content_of(std::string_view tag) {
  using Content = Tokeniser::Content;
  if (tag == "title" || tag == "textarea") return Content::text;
  return tag == "script" ? Content::script : tag == "plaintext" ? Content::rest : Content::raw;
}

auto named(std::string_view tag) {
  return [tag](const Element& element) { return element.tag == tag; };
}
auto having(Traits any) {
  return [any](const Element& element) { return element.is(any); };
}

}  // namespace

class Tree::Builder {
 public:
  Builder(Tree& tree, std::string_view html)
      : tree_(tree), tokeniser_(html, tree.storage_), most_elements_(html.size() / 4 + max_depth) {}

  void run() {
    imply("html");
    imply("body");
    for (Token token; (token = next()).kind != Token::Kind::end;) {
      if (token.kind == Token::Kind::start_tag) start(token);
      if (token.kind == Token::Kind::end_tag) end(token.text);
      if (token.kind == Token::Kind::text) add_text(token.text);
      if (token.kind == Token::Kind::comment) step(Step::Kind::comment, open_.back());
    }
    for (const std::size_t root : {0, 1}) {
      Element& element = tree_.elements_[root];
      element.implied = false;
      element.attributes_begin = attribute_count();
      std::ranges::copy(root_attributes_[root], std::back_inserter(tree_.attributes_));
      element.attributes_end = attribute_count();
    }
  }

 private:
  using Level = std::size_t;  // in `open_`; 0 stands for none

  Token next() {
    attributes_begin_ = attribute_count();
    const auto section = foreign_open_ > 0 ? tokeniser_.take_content(Tokeniser::Content::cdata) : "";
    return section.empty() ? tokeniser_.next(tree_.attributes_) : Token{Token::Kind::text, section};
  }

  void start(const Token& token) {
    Element element{token.text, traits_of(token.text), 0, 0, attributes_begin_, attribute_count()};
    if (element.tag == "html" || element.tag == "body") {
      std::ranges::copy(tree_.attributes_of(element),
                        std::back_inserter(root_attributes_[element.tag == "body"]));
      return;
    }
    if (const Level root = foreign_open_ > 0 ? find(having(foreign), scope) : 0; element.is(leaves_xml)) {
      close(root);
    } else if (root != 0 && !element.is(raw | scope)) {
      element.traits &= breaks_words | foreign;
    }
    if (element.is(table_part) && !enter_table(element)) return;
    if (element.tag == "form" && (current().is(table_frame) || find(named("form"), 0) != 0))
      element.traits = empty;
    close_what_ends_at(element);
    if (!element.is(block | table_part | raw)) reopen_formatting();

    const bool is_closed =
        element.is(empty) || (token.closes_itself && (foreign_open_ > 0 || element.is(foreign)));
    const bool is_open = insert(element);
    if (element.is(raw) && !is_closed)
      add_text(tokeniser_.take_content(content_of(element.tag), element.tag));
    if (is_open && (is_closed || element.is(raw))) {
      pop();
    } else if (is_open && element.is(formatting)) {
      remember_formatting();
    }
  }

  // Closes all up to what `part` belongs in, and makes what is missing of that.
  bool enter_table(const Element& part) {
    const bool needs_row = part.is(cell) && part.tag != "caption";
    const Level holder = find(having(needs_row      ? table_frame
                                     : part.is(row) ? table | row_group
                                                    : table),
                              inert);
    if (holder == 0) return false;
    close(holder + 1);
    if (current().is(table) && (needs_row || part.is(row))) imply("tbody");
    if (current().is(row_group) && needs_row) imply("tr");
    return true;
  }

  void close_what_ends_at(Element& element) {
    if (element.is(table)) close(find(having(table), cell));
    if (element.is(item)) {
      const Level level = find(
          [](const Element& it) {
            return it.is(special) && it.tag != "div" && it.tag != "p" && it.tag != "address";
          },
          0);
      if (at(level).is(item) && (at(level).tag == "li") == (element.tag == "li")) close(level);
    }
    if (const Level paragraph = element.is(block) ? find(named("p"), scope) : 0; paragraph != 0) {
      // Without a modern doctype, a table stays inside it.
      const bool may_have_style = std::ranges::any_of(tree_.attributes_of(at(paragraph)),
                                                      [](const Attribute& it) { return it.name != "align"; });
      if (element.is(table) && may_have_style) element.traits |= may_hide;
      close(paragraph);
    }
    if (element.is(heading) && current().is(heading)) pop();
    if (element.tag == "a" || element.tag == "nobr") end_formatting(element.tag);
    if (element.tag == "button" || element.tag == "option") close(find(named(element.tag), scope));
  }

  void end(std::string_view tag) {
    if (tag == "body" || tag == "html") return;
    if (current().tag == tag && !current().is(formatting)) return pop();
    const Traits traits = traits_of(tag);
    if ((traits & formatting) != 0) return end_formatting(tag);
    if ((traits & heading) != 0) return close(find(having(heading), scope));
    Traits barrier = (traits & special) != 0 ? scope : special;
    if ((traits & (table | table_part)) != 0) barrier = table | inert;
    const Level level = find(named(tag), (traits & inert) != 0 ? 0 : barrier);
    // What is open in a form stays open, and stays in it.
    if (level != 0 && tag == "form" && current().tag != "p") return tangle();
    if (level != 0) return close(level);
    if ((tag == "br" || tag == "p") && insert({tag, traits})) pop();
  }

  // A block that started inside the element goes on outside it.
  void end_formatting(std::string_view tag) {
    const auto in_cell = formatting_in_cell();
    const auto last = std::find_if(in_cell.rbegin(), in_cell.rend(),
                                   [&](std::uint32_t index) { return tree_.elements_[index].tag == tag; });
    if (last == in_cell.rend()) return;
    const Element& element = tree_.elements_[*last];
    const Level level = element.open ? find([&](const Element& it) { return &it == &element; }, scope) : 0;
    if (element.open && level == 0) return;
    formatting_.erase(formatting_.end() - (last - in_cell.rbegin()) - 1);
    std::vector<Element> blocks;
    while (level != 0 && open_.size() > level) {
      if (current().is(special)) blocks.push_back(current());
      pop(current().is(special));
    }
    std::for_each(blocks.rbegin(), blocks.rend(), [&](const Element& again) { insert_implied(again); });
  }

  void remember_formatting() {
    const auto is_alike = [&](std::uint32_t index) {
      const Element& other = tree_.elements_[index];
      return other.tag == current().tag &&
             std::ranges::equal(tree_.attributes_of(other), tree_.attributes_of(current()),
                                [](const Attribute& a, const Attribute& b) {
                                  return a.name == b.name && a.value == b.value;
                                });
    };
    const auto in_cell = formatting_in_cell();
    if (in_cell.size() >= most_alike &&
        std::cmp_greater_equal(std::ranges::count_if(in_cell, is_alike), most_alike)) {
      formatting_.erase(std::find_if(formatting_.end() - std::ssize(in_cell), formatting_.end(), is_alike));
    }
    formatting_.push_back(open_.back());
  }

  void reopen_formatting() {
    auto first = formatting_.size();
    while (first > 0 && !tree_.elements_[formatting_[first - 1]].open) --first;  // a mark is <html>, and open
    for (; first < formatting_.size() && insert_implied(tree_.elements_[formatting_[first]]); ++first) {
      formatting_[first] = open_.back();
    }
    formatting_.resize(first);
  }

  std::span<const std::uint32_t> formatting_in_cell() {
    const auto mark = std::find(formatting_.rbegin(), formatting_.rend(), cell_mark);
    return {mark.base(), formatting_.end()};
  }

  void add_text(std::string_view text) {
    if (text.empty()) return;
    const bool is_spacing = current().is(table_frame) && trim_blanks(text).empty();
    if (!is_spacing && !current().is(raw)) reopen_formatting();
    tree_.steps_.push_back({Step::Kind::text, is_spacing ? open_.back() : parent_outside_frame(), text});
  }

  // What stands between the cells of a table is shown outside it.
  std::uint32_t parent_outside_frame() {
    return current().is(table_frame) ? at(find(having(table), 0)).parent : open_.back();
  }

  // Returns whether it is left open. One too many is closed at once, but for text that is not to be shown.
  bool insert(Element element) {
    const auto index = static_cast<std::uint32_t>(tree_.elements_.size());
    const bool fits = open_.size() < max_depth && index < most_elements_;
    if (!fits) tangle();
    if (!fits && element.implied) return false;
    if (!open_.empty()) element.parent = element.is(table_part) ? open_.back() : parent_outside_frame();
    element.level = static_cast<std::uint32_t>(open_.size());
    tree_.elements_.push_back(element);
    open_.push_back(index);
    step(Step::Kind::start, index);
    if (element.is(cell)) formatting_.push_back(cell_mark);
    if (element.is(foreign)) ++foreign_open_;
    if (fits || element.is(raw)) return true;
    pop();
    return false;
  }

  bool insert_implied(Element element) {
    element.implied = element.open = true;
    return insert(element);
  }
  void imply(std::string_view tag) { insert_implied({tag, traits_of(tag)}); }

  void pop(bool goes_on = false) {
    if (current().is(cell)) formatting_.resize(formatting_.size() - formatting_in_cell().size() - 1);
    if (current().is(foreign)) --foreign_open_;
    current().open = false;
    if (!goes_on) step(Step::Kind::end, open_.back());
    open_.pop_back();
  }

  void tangle() {
    if (!std::exchange(tangled_, true)) step(Step::Kind::tangled, 0);
  }

  void close(Level level) {
    while (level != 0 && open_.size() > level) pop();
  }

  // The innermost open element that is `wanted`, unless a `barrier` lies inside that.
  Level find(const auto& wanted, Traits barrier) {
    for (Level level = open_.size() - 1; level > 1; --level) {
      if (wanted(at(level))) return level;
      if (at(level).is(barrier)) break;
    }
    return 0;
  }

  Element& at(Level level) { return tree_.elements_[open_[level]]; }
  Element& current() { return tree_.elements_[open_.back()]; }
  void step(Step::Kind kind, std::uint32_t element) { tree_.steps_.push_back({kind, element}); }
  [[nodiscard]] std::uint32_t attribute_count() const {
    return static_cast<std::uint32_t>(tree_.attributes_.size());
  }

  Tree& tree_;
  Tokeniser tokeniser_;
  std::size_t most_elements_;
  std::uint32_t attributes_begin_ = 0;     // of the last token
  std::vector<std::uint32_t> open_;        // outermost first
  std::vector<std::uint32_t> formatting_;  // that no end tag of their own has closed
  std::size_t foreign_open_ = 0;
  std::array<std::vector<Attribute>, 2> root_attributes_;  // of all <html> and all <body> tags
  bool tangled_ = false;
};

Tree::Tree(std::string_view html) { Builder(*this, html).run(); }

std::optional<std::string_view> Tree::attribute(const Element& element, std::string_view name) const {
  const auto all = attributes_of(element);
  const auto found = std::ranges::find(all, name, &Attribute::name);
  return found == all.end() ? std::nullopt : std::optional(found->value);
}

}  // namespace junkd::html
