#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

// As much of CSS as it takes to tell whether a person can see an element's text.
namespace junkd {

enum class Hiding : std::uint8_t { none, not_displayed, tiny, background_colour, out_of_view, title };

using Colour = std::uint32_t;  // 0xRRGGBB, or one of these two
constexpr Colour unknown_colour = 0x1000000;
constexpr Colour transparent = 0x2000000;

// What one style attribute, rule or set of presentational attributes says. Later declarations win.
struct Declarations {
  struct FontSize {
    float value = 0;
    bool relative = false;  // a factor on the parent's size, otherwise pixels
  };

  void read(std::string_view css);
  void read_attribute(std::string_view tag, std::string_view name, std::string_view value);
  void override_with(const Declarations& later);

  std::optional<bool> displayed;
  std::optional<bool> visible;
  std::optional<bool> opaque;
  std::optional<bool> collapsed;  // has no height or no width
  std::optional<bool> clips;
  std::optional<bool> off_screen;
  std::optional<FontSize> font_size;
  std::optional<Colour> colour;
  std::optional<Colour> background;

 private:
  void read_property(std::string_view name, std::string_view value);
};

// The inherited state of an element. A child can undo size, colour and visibility, but not removal.
struct Appearance {
  [[nodiscard]] Appearance child(const Declarations& declared) const;
  [[nodiscard]] Hiding hiding() const;

  Hiding removed = Hiding::none;
  bool visible = true;
  float font_pixels = 16;
  Colour colour = 0x000000;
  Colour background = 0xFFFFFF;
};

// The rules of <style> elements whose selector is one tag, class or id. Rules under @media are passed over.
class StyleSheet {
 public:
  void read(std::string_view css);

  // Applies the rules for an element, the less specific first.
  void apply(std::string_view tag, std::string_view classes, std::string_view id,
             Declarations& declared) const;

 private:
  using Rules = std::map<std::string, Declarations, std::less<>>;
  void add_rule(std::string_view selector, const Declarations& declared);

  Rules by_tag_;
  Rules by_class_;
  Rules by_id_;
};

}  // namespace junkd
