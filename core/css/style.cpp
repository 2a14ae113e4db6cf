#include "core/css/style.hpp"

namespace junkd::css {
namespace {

struct Nature {
  float initial = 1;
  float most = 1;
  bool inherited = false;
};

// A transparent background shows the parent's, which comes to the same as inheriting it.
constexpr auto natures = [] {
  std::array<Nature, aspect_count> all{};
  for (const Aspect aspect : {boxed, ground_picture, clips, roomy, positioned, floating}) all[aspect] = {0};
  for (const Aspect aspect : {visible, spaced_lines, ink_opacity}) all[aspect] = {1, 1, true};
  for (const Aspect aspect : {right_to_left, overrides_direction, strange}) all[aspect] = {0, 1, true};
  for (const Aspect aspect : {ink_red, ink_green, ink_blue}) all[aspect] = {0, 255, true};
  for (const Aspect aspect : {ground_red, ground_green, ground_blue}) all[aspect] = {255, 255, true};
  for (const Aspect aspect : {height, max_height, width, max_width}) all[aspect] = {unbounded, unbounded};
  all[font_size] = {16, unbounded, true};
  return all;
}();

constexpr bool is_ground(Aspect aspect) { return aspect >= ground_red && aspect <= ground_blue; }

}  // namespace

Declaration initial_of(Aspect aspect) {
  return is_ground(aspect) ? unset_of(aspect) : Declaration{aspect, {natures[aspect].initial}};
}

Declaration unset_of(Aspect aspect) {
  return natures[aspect].inherited ? Declaration{aspect, {0}, 1}
                                   : Declaration{aspect, {natures[aspect].initial}};
}

Declaration unknown_of(Aspect aspect) { return {aspect, {0, natures[aspect].most}}; }

Style::Style() {
  std::ranges::transform(natures, values_.begin(),
                         [](const Nature& nature) { return Range{nature.initial}; });
}

Style Style::inherited() const {
  Style child = *this;
  for (std::size_t aspect = 0; aspect < aspect_count; ++aspect) {
    if (!natures[aspect].inherited) child.values_[aspect] = {natures[aspect].initial};
  }
  // The parent's picture hides its colour.
  for (std::size_t aspect = ground_red; aspect <= ground_blue && values_[ground_picture].high > 0; ++aspect) {
    child.values_[aspect] = {0, natures[aspect].most};
  }
  return child;
}

void Style::apply(const Declaration& declaration, bool applies_surely, const Style& parent) {
  const Aspect aspect = declaration.aspect;
  const Range above =
      is_ground(aspect) && parent[ground_picture].high > 0 ? unknown_of(aspect).own : parent[aspect];
  const auto end = [&](float own, float inherited) {
    return std::clamp(own + declaration.of_parent * inherited, 0.0F, natures[aspect].most);
  };
  const Range value = {end(declaration.own.low, above.low), end(declaration.own.high, above.high)};
  values_[aspect] = applies_surely && declaration.certain ? value : value.with(values_[aspect]);
}

}  // namespace junkd::css
