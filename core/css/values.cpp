#include "core/css/values.hpp"

#include <cmath>

#include "core/css/colour.hpp"
#include "core/css/quantity.hpp"
#include "core/css/syntax.hpp"

namespace junkd::css {
namespace {

// In pixels.
constexpr float far_away = 500;
constexpr float widest_page = 2000;
constexpr float most_overlap = 30;
constexpr float most_tightening = 3;
constexpr float lowest_line = 5;

// 1 for a word of `yes` and 0 for one of `no`.
bool read_choice(std::string_view value, std::string_view yes, std::string_view no, Aspect aspect,
                 Declarations& declarations) {
  const bool is_yes = is_among(value, yes);
  declarations.push_back({aspect, {is_yes ? 1.0F : 0.0F}});
  return is_yes || is_among(value, no);
}

// Clients differ on a length without its unit.
bool is_certain(const Quantity& length) { return length.has_unit || length.number == 0; }

bool is_word(std::string_view component) {
  return !component.empty() && is_letter(component[0]) && std::ranges::all_of(component, in_name);
}

bool stays_within(std::string_view value, float overlap, float reach = far_away) {
  while (!value.empty()) {
    const auto component = take_component(value);
    if (is_word(component) || component.starts_with('#') ||
        is_among(call_in(component).name, "rgb rgba hsl hsla"))
      continue;
    const auto length = quantity_of(component);
    if (!length || length->about_pixels() < -overlap || length->about_pixels() > reach) return false;
  }
  return true;
}

// Empty unless all of them are quantities.
std::vector<Quantity> quantities_in(std::string_view arguments) {
  std::vector<Quantity> all;
  while (!arguments.empty()) {
    const auto quantity = quantity_of(take_component(arguments));
    if (!quantity) return {};
    all.push_back(*quantity);
  }
  return all;
}

bool is_zero(const Quantity& quantity) { return quantity.about_pixels() == 0; }

}  // namespace

bool read_display(std::string_view value, Aspect /*aspect*/, Declarations& declarations) {
  // Without a box, nothing else that would hide it acts.
  if (is_among(value, "contents")) {
    declarations.insert(declarations.end(), {{displayed, {1}}, unknown_of(strange)});
    return true;
  }
  declarations.push_back({displayed, {ascii::equal_ignoring_case(value, "none") ? 0.0F : 1.0F}});
  return read_choice(value, "block inline-block flex inline-flex grid list-item flow-root",
                     "none inline table table-cell table-row inline-table table-row-group table-header-group "
                     "table-footer-group table-caption",
                     boxed, declarations);
}

bool read_visibility(std::string_view value, Aspect aspect, Declarations& declarations) {
  return read_choice(value, "visible", "hidden collapse", aspect, declarations);
}

bool read_opacity(std::string_view value, Aspect aspect, Declarations& declarations) {
  const auto share = quantity_of(value);
  if (!share || (share->has_unit && !value.ends_with('%'))) return false;
  declarations.push_back({aspect, {share->number + share->percent / 100}});
  return true;
}

bool read_font_size(std::string_view value, Aspect /*aspect*/, Declarations& declarations) {
  auto size = quantity_of(value);
  if (!size && is_among(value, "xx-small x-small small medium large x-large xx-large xxx-large"))
    size = {12, 0, 0, true};
  if (!size && is_among(value, "smaller larger"))
    size = {0, is_among(value, "smaller") ? 1 / 1.2F : 1.2F, 0, true};
  if (!size || value.starts_with('-') || size->ems < 0 || size->percent < 0) return false;
  declarations.push_back({font_size, {size->number}, size->ems + size->percent / 100, is_certain(*size)});
  return true;
}

// The size follows words and a weight, and is followed by a line height and by the family.
bool read_font(std::string_view value, Aspect /*aspect*/, Declarations& declarations) {
  while (!value.empty()) {
    const auto component = take_component(value);
    const bool is_weight = component.size() == 3 && component.ends_with("00");
    if (is_weight || is_among(component, "normal italic oblique small-caps bold bolder lighter")) continue;
    const bool has_line =
        std::string_view(component.end(), value.begin()).find('/') != std::string_view::npos;
    return read_font_size(component, font_size, declarations) &&
           read_line_height(has_line ? take_component(value) : "normal", spaced_lines, declarations) &&
           !value.empty();
  }
  return false;
}

bool read_line_height(std::string_view value, Aspect aspect, Declarations& declarations) {
  const auto line = quantity_of(value);
  if (!line) return read_choice(value, "normal", "", aspect, declarations);
  const float pixels =
      line->has_unit ? line->number + 16 * (line->ems + line->percent / 100) : 16 * line->number;
  declarations.push_back({aspect, {pixels < lowest_line ? 0.0F : 1.0F}});
  return true;
}

bool read_ink(std::string_view value, Aspect aspect, Declarations& declarations) {
  const auto colour = colour_of(value);
  for (std::size_t i = 0; colour && i < colour->size(); ++i)
    declarations.push_back({static_cast<Aspect>(aspect + i), {(*colour)[i]}});
  return colour.has_value();
}

bool read_ground(std::string_view value, Aspect aspect, Declarations& declarations) {
  const auto colour = colour_of(value);
  for (std::size_t i = 0; colour && i < 3; ++i)
    declarations.push_back(
        {static_cast<Aspect>(aspect + i), {(*colour)[i] * colour->back()}, 1 - colour->back()});
  return colour.has_value();
}

bool read_background(std::string_view value, Aspect aspect, Declarations& declarations) {
  bool has_colour = false;
  while (!value.empty()) {
    const auto component = take_component(value);
    if (!has_colour && read_ground(component, aspect, declarations)) {
      has_colour = true;
      continue;
    }
    if (!quantity_of(component) && !is_among(component,
                                             "none repeat repeat-x repeat-y no-repeat scroll fixed top "
                                             "bottom left right center auto cover contain"))
      return false;
  }
  declarations.push_back({ground_picture, {0}});
  return has_colour || read_ground("transparent", aspect, declarations);
}

bool read_size(std::string_view value, Aspect aspect, Declarations& declarations) {
  const auto size = quantity_of(value);
  if (!size) {
    declarations.push_back(initial_of(aspect));
    return is_among(value, "auto none fit-content max-content");
  }
  if (aspect == width && size->about_pixels() > widest_page) declarations.push_back(unknown_of(strange));
  declarations.push_back({aspect, {size->about_pixels()}, 0, is_certain(*size) && !value.starts_with('-')});
  return true;
}

bool read_overflow(std::string_view value, Aspect aspect, Declarations& declarations) {
  // The other axis may still clip.
  if (ascii::equal_ignoring_case(value, "visible")) {
    declarations.push_back({aspect, {0}, 0, false});
    return true;
  }
  return read_choice(value, "hidden clip auto scroll", "", aspect, declarations);
}

bool read_room(std::string_view value, Aspect aspect, Declarations& declarations) {
  if (!stays_within(value, unbounded, widest_page)) declarations.push_back(unknown_of(strange));
  if (std::ranges::any_of(value, [](char c) { return c >= '1' && c <= '9'; }))
    declarations.push_back({aspect, {1}});
  return true;
}

bool read_position(std::string_view value, Aspect /*aspect*/, Declarations& declarations) {
  return read_choice(value, "absolute fixed relative", "static", positioned, declarations) &&
         read_choice(value, "absolute fixed", "static relative", floating, declarations);
}

bool read_offset(std::string_view value, Aspect aspect, Declarations& declarations) {
  const auto offset = quantity_of(value);
  const bool is_gone = offset && offset->about_pixels() <= -far_away;
  declarations.push_back({aspect, {is_gone ? 0.0F : 1.0F}, 0, !offset || is_certain(*offset)});
  return is_gone || ((offset || is_among(value, "auto")) && stays_within(value, most_overlap));
}

bool read_margins(std::string_view value, Aspect /*aspect*/, Declarations& declarations) {
  declarations.insert(declarations.end(), {{margin_left, {1}}, {margin_top, {1}}});
  return stays_within(value, most_overlap);
}

bool read_clip(std::string_view value, Aspect aspect, Declarations& declarations) {
  const Call call = call_in(value);
  const auto edges = quantities_in(call.arguments);  // top, right, bottom, left
  if (edges.size() != 4 || !is_among(call.name, "rect"))
    return read_choice(value, "auto", "", aspect, declarations);
  declarations.push_back({aspect, {0}, 0, std::ranges::all_of(edges, is_certain)});
  return edges[2].about_pixels() - edges[0].about_pixels() <= 1 ||
         edges[1].about_pixels() - edges[3].about_pixels() <= 1;
}

bool read_clip_path(std::string_view value, Aspect aspect, Declarations& declarations) {
  const Call call = call_in(value);
  const auto lengths = quantities_in(call.arguments);
  if (lengths.empty()) return read_choice(value, "none", "", aspect, declarations);
  declarations.push_back({aspect, {0}});
  if (is_among(call.name, "inset") && lengths.size() <= 4) {
    // A side that is not given is like the one opposite, and the second like the first.
    const auto side = [&](std::size_t index, float otherwise) {
      return index < lengths.size() ? lengths[index].percent : otherwise;
    };
    const float above = lengths[0].percent;
    const float beside = side(1, above);
    return std::max(above + side(2, above), beside + side(3, beside)) >= 100;
  }
  const bool is_shape = lengths.size() == 1 ? is_among(call.name, "circle")
                                            : lengths.size() % 2 == 0 && is_among(call.name, "polygon");
  return is_shape && std::ranges::all_of(lengths, is_zero);
}

bool read_transform(std::string_view value, Aspect aspect, Declarations& declarations) {
  constexpr float least_scale = 0.05F;
  const Call call = call_in(value);
  const auto factors = quantities_in(call.arguments);
  if (factors.empty()) return read_choice(value, "none", "", aspect, declarations);
  declarations.push_back({aspect, {0}});
  const bool scales = (factors.size() <= 2 && is_among(call.name, "scale")) ||
                      (factors.size() == 1 && is_among(call.name, "scalex scaley"));
  return scales && std::ranges::any_of(factors, [](const Quantity& it) {
           return !it.has_unit && std::abs(it.number) < least_scale;
         });
}

bool read_direction(std::string_view value, Aspect aspect, Declarations& declarations) {
  return read_choice(value, "rtl", "ltr", aspect, declarations);
}

bool read_bidi(std::string_view value, Aspect aspect, Declarations& declarations) {
  return is_among(value, "normal embed isolate plaintext") ||
         read_choice(value, "bidi-override isolate-override", "", aspect, declarations);
}

bool read_none(std::string_view value, Aspect aspect, Declarations& declarations) {
  return read_choice(value, "", "none", aspect, declarations);
}

bool read_anything(std::string_view value, Aspect /*aspect*/, Declarations& /*declarations*/) {
  return is_among(value, "none");
}

bool read_spacing(std::string_view value, Aspect /*aspect*/, Declarations& /*declarations*/) {
  return stays_within(value, most_overlap);
}

bool read_letter_spacing(std::string_view value, Aspect /*aspect*/, Declarations& /*declarations*/) {
  return stays_within(value, most_tightening);
}

bool read_absent(std::string_view value, Aspect /*aspect*/, Declarations& /*declarations*/) {
  return is_among(value, "none normal 0px 1 100%");
}

}  // namespace junkd::css
