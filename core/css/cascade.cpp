#include "core/css/cascade.hpp"

#include <ranges>
#include <utility>

#include "core/css/syntax.hpp"

namespace junkd::css {
namespace {

namespace trait = html::trait;

constexpr std::size_t steps_a_byte = 16;
constexpr std::size_t least_steps = 10'000;

Look folded_away(Look look) {
  look.in_view = {0};
  return look;
}

// Attributes take six digits without their '#'. Of functions and of other lengths they make odd colours.
void declare_colour(std::string_view property, std::string_view value, Declarations& declarations) {
  const bool is_bare = value.size() == 6 && value.find_first_not_of("0123456789abcdefABCDEF") == value.npos;
  const bool is_plain =
      value.starts_with('#') ? value.size() == 4 || value.size() == 7 : std::ranges::all_of(value, is_letter);
  if (is_among(value, "transparent")) return;
  declare(property, is_bare ? '#' + std::string(value) : is_plain ? std::string(value) : "?", declarations);
}

}  // namespace

Cascade::Cascade(const html::Tree& tree, std::size_t document_size)
    : tree_(tree), sheet_(tree), budget_(least_steps + steps_a_byte * document_size) {}

void Cascade::enter(const html::Element& element) {
  if (open_.size() <= element.level) open_.resize(element.level + 1);
  if (has_given_up()) return;
  const html::Element* const above = tree_.parent_of(element);
  static const Look page;
  Open* const parent = above == nullptr ? nullptr : &open_[above->level];
  const Look& outer = parent == nullptr ? page : parent->look;

  by_markup_.clear();
  declare_by_tag(element);
  std::span<const Declaration> own;
  for (const html::Attribute& attribute : std::views::reverse(tree_.attributes_of(element))) {
    // An implied element repeats the attributes of another.
    if (element.implied) budget_.spend(1 + attribute.value.size());
    if (attribute.name == "style") own = declarations_in(attribute.value);
    declare_by_attribute(element, attribute);
  }
  matches_.assign(1, {by_markup_});
  sheet_.match(element, budget_, matches_);
  matches_.push_back({own});

  // The background of inline text is not painted behind a block in it.
  const bool is_block =
      parent == nullptr || element.is(trait::block | trait::table_part) || element.tag == "body";
  Style above_style = outer.style;
  for (const Aspect aspect : {ground_red, ground_green, ground_blue}) {
    if (is_block && parent != nullptr)
      above_style.apply({aspect, open_[parent->block].look.style[aspect]}, false, outer.style);
  }
  Style style = above_style.inherited();
  for (const bool important : {false, true}) {
    for (const Sheet::Match& match : matches_) {
      for (const Declaration& declaration : match.declarations) {
        if (declaration.important == important) style.apply(declaration, match.is_sure, above_style);
      }
    }
  }
  // An override may not reach into a box.
  if (outer.style[overrides_direction].high > 0 && (is_block || style[boxed].high > 0))
    style.apply({overrides_direction, {0}}, false, above_style);
  Look look = outer.of_child(style);
  if (parent != nullptr && parent->is_folded &&
      (element.tag != "summary" || std::exchange(parent->has_summary, true))) {
    look = folded_away(look);
  }
  const bool is_folded = element.tag == "details" && !tree_.attribute(element, "open");
  open_[element.level] = {look, (is_folded ? folded_away(look) : look).sight(),
                          is_block ? element.level : parent->block, is_folded};
}

Sight Cascade::sight_of_text_in(const html::Element& element) const {
  if (has_given_up()) return Sight::doubtful;
  const Sight sight = open_[element.level].sight;
  return is_hidden(sight) && element.tag == "title" ? Sight::title : sight;
}

// What a browser's own sheet says (HTML, section 15).
void Cascade::declare_by_tag(const html::Element& element) {
  if (element.is(trait::block) && !element.is(trait::table)) by_markup_.push_back({boxed, {1}});
  if (element.is(trait::not_displayed)) by_markup_.push_back({displayed, {0}});
  if (element.is(trait::may_hide)) by_markup_.push_back(unknown_of(strange));
  if (element.tag == "bdo") by_markup_.push_back({overrides_direction, {1}});
  if (element.tag == "small" || element.tag == "sub" || element.tag == "sup")
    declare("font-size", "smaller", by_markup_);
  if (element.tag == "button")
    read_declarations("font-size: 13px; color: black; background: #eee", by_markup_);
  if (element.tag == "body")
    declare_colour("color", tree_.attribute(element, "link").value_or("#00e"), link_colour_);
  if (element.is(trait::table))
    by_markup_.push_back({font_size, {16}, 0, false});  // without a modern doctype
}

void Cascade::declare_by_attribute(const html::Element& element, const html::Attribute& attribute) {
  const auto name = attribute.name;
  const auto value = trimmed(attribute.value);
  const bool takes_ground = element.is(trait::table | trait::table_part) || element.tag == "body";
  if (name == "hidden") by_markup_.push_back({displayed, {0}});
  if (name == "popover") by_markup_.push_back(unknown_of(strange));
  if (name == "href" && element.tag == "a")
    by_markup_.insert(by_markup_.end(), link_colour_.begin(), link_colour_.end());
  if (value.empty()) return;
  if (name == "dir") declare("direction", value, by_markup_);
  if (name == "bgcolor" && takes_ground) declare_colour("background-color", value, by_markup_);
  if (name == "background" && takes_ground) by_markup_.push_back({ground_picture, {1}});
  if ((name == "color" && element.tag == "font") || (name == "text" && element.tag == "body"))
    declare_colour("color", value, by_markup_);
  // Even size 1 is legible.
  if (name == "size" && element.tag == "font" && std::ranges::any_of(value.substr(0, 2), is_digit))
    by_markup_.push_back({font_size, {10, 48}});
}

std::span<const Declaration> Cascade::declarations_in(std::string_view style) {
  const auto [entry, is_new] = by_style_.try_emplace(style);
  if (is_new) read_declarations(style, entry->second);
  return entry->second;
}

}  // namespace junkd::css
