#include "core/css/properties.hpp"

#include <unordered_map>

#include "core/css/syntax.hpp"
#include "core/css/values.hpp"

namespace junkd::css {
namespace {

struct Property {
  std::string_view names;
  ValueReader read = nullptr;  // none if it is harmless with any value
  Aspect first = strange;      // of the aspects that it sets
  Aspect last = first;
};

// Names that start with "-webkit-" or the like count as they would without that.
constexpr auto properties = std::to_array<Property>({
    {"display", read_display, displayed, boxed},
    {"visibility", read_visibility, visible},
    {"opacity", read_opacity, opacity},
    {"font-size", read_font_size, font_size},
    {"font", read_font, font_size, spaced_lines},
    {"line-height", read_line_height, spaced_lines},
    {"color", read_ink, ink_red, ink_opacity},
    {"background-color", read_ground, ground_red, ground_blue},
    {"background-image", read_none, ground_picture},
    {"background", read_background, ground_red, ground_picture},
    {"height", read_size, height},
    {"max-height", read_size, max_height},
    {"width", read_size, width},
    {"max-width", read_size, max_width},
    {"overflow overflow-x overflow-y", read_overflow, clips},
    {"min-height min-width padding padding-top padding-right padding-bottom padding-left", read_room, roomy},
    {"position", read_position, positioned, floating},
    {"left", read_offset, left},
    {"top", read_offset, top},
    {"margin-left", read_offset, margin_left},
    {"margin-top", read_offset, margin_top},
    {"margin", read_margins, margin_left, margin_top},
    {"text-indent", read_offset, text_indent},
    {"clip", read_clip, clip},
    {"clip-path", read_clip_path, clip_path},
    {"transform", read_transform, transform},
    {"direction", read_direction, right_to_left},
    {"unicode-bidi", read_bidi, overrides_direction},
    {"all animation animation-name", read_anything, displayed, transform},
    {"right bottom margin-right margin-bottom margin-block margin-block-start margin-block-end margin-inline "
     "margin-inline-start margin-inline-end margin-before margin-after margin-start margin-end padding-start "
     "padding-inline-start padding-inline-end border border-top border-right border-bottom border-left "
     "border-width border-top-width border-right-width border-bottom-width border-left-width border-spacing "
     "border-horizontal-spacing border-vertical-spacing outline outline-width vertical-align gap",
     read_spacing},
    {"letter-spacing word-spacing text-stroke-width", read_letter_spacing},
    {"border-image content filter font-size-adjust mso-hide text-shadow zoom", read_absent},
    {"align-content align-items align-self appearance background-attachment background-origin "
     "background-position background-position-x background-position-y background-repeat "
     "background-repeat-x background-repeat-y background-size behavior border-bottom-color "
     "border-bottom-left-radius border-bottom-right-radius border-bottom-style border-collapse "
     "border-color border-left-color border-left-style border-radius border-right-color border-right-style "
     "border-style border-top-color border-top-left-radius border-top-right-radius border-top-style "
     "box-shadow box-sizing caption-side caret-color clear color-scheme cursor empty-cells flex flex-basis "
     "flex-grow flex-shrink flex-wrap float font-family font-feature-settings font-kerning font-smoothing "
     "font-stretch font-style font-variant font-variant-caps font-variant-east-asian "
     "font-variant-ligatures font-variant-numeric font-weight hyphens image-rendering interpolation-mode "
     "justify-content layout-grid-mode line-break list-style list-style-image list-style-position "
     "list-style-type nbsp-mode object-fit orphans osx-font-smoothing outline-color outline-style "
     "overflow-wrap page page-break-after page-break-before page-break-inside pointer-events "
     "print-color-adjust supported-color-schemes tab-interval tab-stops table-layout tap-highlight-color "
     "text-align text-autospace text-decoration text-decoration-color text-decoration-line "
     "text-decoration-style text-decoration-thickness text-decorations-in-effect text-justify "
     "text-line-through text-overflow text-rendering text-size-adjust text-transform text-underline "
     "text-wrap transition user-select white-space white-space-collapse widows word-break word-wrap "
     "z-index"},
});

const Property* property_named(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Property*> all;
    for (const Property& property : properties) {
      for (auto names = property.names; !names.empty();) all.emplace(take_until(names, ' '), &property);
    }
    return all;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

// Returns false if it is not understood.
bool read_value(const Property& property, std::string_view value, Declarations& declarations) {
  const bool is_initial = ascii::equal_ignoring_case(value, "initial");
  const bool inherits = ascii::equal_ignoring_case(value, "inherit");
  if (!is_initial && !inherits && !ascii::equal_ignoring_case(value, "unset"))
    return property.read(value, property.first, declarations);
  for (auto index = static_cast<int>(property.first); index <= property.last && index != strange; ++index) {
    const auto aspect = static_cast<Aspect>(index);
    const bool takes_parents = inherits && aspect != ground_picture;
    declarations.push_back(takes_parents ? Declaration{aspect, {0}, 1}
                           : is_initial  ? initial_of(aspect)
                                         : unset_of(aspect));
  }
  return true;
}

}  // namespace

void declare(std::string_view name, std::string_view value, Declarations& declarations) {
  const bool is_vendors = name.starts_with('-');
  const Property* property = property_named(is_vendors ? name.substr(name.find('-', 1) + 1) : name);
  // Custom properties act only through var(), and Outlook's own are about print layout.
  if (name.starts_with("--") || name.starts_with("scrollbar-") ||
      (property == nullptr && name.starts_with("mso-")))
    return;
  if (property == nullptr) return declarations.push_back(unknown_of(strange));
  if (property->read == nullptr) return;

  const auto begin = declarations.size();
  if (!read_value(*property, value, declarations)) {
    declarations.resize(begin);
    for (int aspect = property->first; aspect <= property->last; ++aspect)
      declarations.push_back(unknown_of(static_cast<Aspect>(aspect)));
  }
  if (!is_vendors) return;
  for (auto at = begin; at < declarations.size(); ++at) declarations[at].certain = false;
}

void read_declaration(std::string_view text, Declarations& declarations) {
  take_while(text, is_space);
  std::string name = take_name(text);
  take_while(text, is_space);
  if (name.empty() || !text.starts_with(':')) return;
  for (char& c : name) c = ascii::lower(c);
  auto value = trimmed(text.substr(1));
  const auto mark = value.rfind('!');
  auto priority = mark == value.npos ? "" : trimmed(value.substr(mark + 1));
  const bool important = ascii::equal_ignoring_case(take_name(priority), "important") && priority.empty();
  if (important) value = trimmed(value.substr(0, mark));
  if (value.empty()) return;
  const auto begin = declarations.size();
  declare(name, value, declarations);
  for (auto at = begin; at < declarations.size(); ++at) declarations[at].important = important;
}

void read_declarations(std::string_view text, Declarations& declarations) {
  static constexpr CharacterSet ends_declaration([](char c) { return c == ';'; });
  std::string storage;
  for (text = without_comments(text, storage); !text.empty(); take_while(text, ends_declaration)) {
    read_declaration(take_balanced(text, ends_declaration), declarations);
  }
}

}  // namespace junkd::css
