#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

// The style of one element, as far as it bears on whether its text can be seen. What junkd cannot work out,
// or what depends on the reader's screen, widens a value to a range.
namespace junkd::css {

struct Range {
  float low = 0;
  float high = low;

  [[nodiscard]] Range with(Range other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
  Range operator*(Range other) const { return {low * other.low, high * other.high}; }  // neither is negative
};

// Each is 0 or 1 unless it says otherwise.
enum Aspect : std::uint8_t {
  displayed,
  boxed,  // sizes and transforms act on it, as they do not on inline text or a table's cell
  visible,
  opacity,
  font_size,     // in pixels
  spaced_lines,  // they do not run into each other
  ink_red,       // the colour of the text, as a Colour has it
  ink_green,
  ink_blue,
  ink_opacity,
  ground_red,  // the colour behind it
  ground_green,
  ground_blue,
  ground_picture,
  height,  // these four in pixels
  max_height,
  width,
  max_width,
  clips,
  roomy,       // has padding or a least size, in which clipped text still shows
  positioned,  // its offsets count
  floating,    // lies over or under something else
  left,        // 0 if this takes the text out of view, and likewise down to `transform`
  top,
  margin_left,
  margin_top,
  text_indent,
  clip,
  clip_path,
  transform,
  right_to_left,
  overrides_direction,
  strange,  // it or an ancestor has a property that junkd does not know
  aspect_count,
};

constexpr float unbounded = 1e6F;  // pixels

// Gives an aspect the value `own`, plus so many times its value in the parent.
struct Declaration {
  Aspect aspect = strange;
  Range own;
  float of_parent = 0;
  bool certain = true;  // otherwise some clients drop it
  bool important = false;
};

// What `initial` and `unset` declare, and what stands for a value that is not understood.
Declaration initial_of(Aspect aspect);
Declaration unset_of(Aspect aspect);
Declaration unknown_of(Aspect aspect);

class Style {
 public:
  // Of a page before any element.
  Style();

  // Of a child before any declaration.
  [[nodiscard]] Style inherited() const;

  // Later ones win. One that may not apply leaves both outcomes possible.
  void apply(const Declaration& declaration, bool applies_surely, const Style& parent);

  Range operator[](std::size_t aspect) const { return values_[aspect]; }

 private:
  std::array<Range, aspect_count> values_;
};

}  // namespace junkd::css
