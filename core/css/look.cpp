#include "core/css/look.hpp"

namespace junkd::css {
namespace {

// Under the first of each pair nobody can read a text, and over the second everybody can.
constexpr Range legible_opacity = {0.1F, 0.3F};
constexpr Range legible_pixels = {4, 6};
constexpr Range legible_contrast = {48, 120};  // summed over red, green and blue

constexpr float narrowest_column = 40;  // pixels
constexpr Range unknown = {0, 1};

// What a property leaves in view, if it acts only on some kinds of element.
Range acting_if(Range acts, Range left_in_view) {
  return acts.low > 0 ? left_in_view : left_in_view.with({1});
}

Range left_by_clipping(const Style& style) {
  if (style[clips].high == 0) return {1};
  const auto least = [&](Aspect a, Aspect b) {
    return Range{std::min(style[a].low, style[b].low), std::min(style[a].high, style[b].high)};
  };
  const Range down = least(height, max_height);
  const Range across = least(width, max_width);
  if (std::min(down.high, across.high) <= 1 && style[roomy].high == 0)
    return acting_if(style[boxed] * style[clips], {0});
  return down.low < unbounded || across.low < narrowest_column ? unknown : Range{1};
}

Range contrast_of(const Style& style) {
  Range contrast;
  for (std::size_t channel = 0; channel < 3; ++channel) {
    const Range ink = style[ink_red + channel];
    const Range ground = style[ground_picture].high > 0 ? Range{0, 255} : style[ground_red + channel];
    contrast.low += std::max({0.0F, ink.low - ground.high, ground.low - ink.high});
    contrast.high += std::max(ink.high - ground.low, ground.high - ink.low);
  }
  return contrast * style[ink_opacity];
}

}  // namespace

Look Look::of_child(const Style& own) const {
  const Range is_box = {std::max(own[boxed].low, own[floating].low)};
  const Range left_in_view =
      acting_if(own[positioned], own[left] * own[top]) *
      acting_if(is_box, own[margin_left] * own[margin_top] * own[text_indent] * own[transform]) *
      acting_if(own[floating], own[clip]) * own[clip_path] * left_by_clipping(own) *
      (own[floating].high > 0 ? unknown : Range{1});
  // What may move text out of view may as well bring it back.
  const bool may_move = left_in_view.low < left_in_view.high;
  const Range opaque = own[strange].high > 0 ? own[opacity].with({1}) : own[opacity];
  return {own, presence * own[displayed] * opaque, may_move ? unknown : in_view * left_in_view};
}

Sight Look::sight() const {
  if (presence.high < legible_opacity.low || style[visible].high == 0) return Sight::not_displayed;
  if (style[strange].high > 0) return Sight::doubtful;
  if (in_view.high == 0) return Sight::out_of_view;
  if (style[font_size].high < legible_pixels.low) return Sight::tiny;
  const Range contrast = contrast_of(style);
  const bool has_ink = style[ink_opacity].high >= legible_opacity.low;
  if (!has_ink || (contrast.high < legible_contrast.low && in_view.low > 0)) return Sight::background_colour;
  const bool is_legible = presence.low >= legible_opacity.high &&
                          style[font_size].low >= legible_pixels.high &&
                          contrast.low * presence.low >= legible_contrast.high;
  return is_legible && (style[visible] * style[spaced_lines] * in_view).low > 0 ? Sight::shown
                                                                                : Sight::doubtful;
}

}  // namespace junkd::css
