#include "core/mail/html_style.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

using ascii::equal_ignoring_case;
using ascii::starts_with_ignoring_case;

constexpr float smallest_legible_pixels = 4;
constexpr float far_away_pixels = 500;
constexpr int least_contrast = 48;  // summed over red, green and blue

// Takes a leading number from `text`, leaving its unit.
std::optional<float> take_number(std::string_view& text) {
  float number = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  if (error != std::errc() || !std::isfinite(number)) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

std::optional<Declarations::FontSize> font_size_of(std::string_view value) {
  using Size = Declarations::FontSize;
  const auto number = take_number(value);
  if (!number) {
    const bool follows_parent =
        is_one_of(value, std::to_array<std::string_view>({"inherit", "smaller", "larger", "unset"}));
    return follows_parent ? Size{1, true} : Size{16};
  }
  if (*number < 0) return std::nullopt;
  if (value.starts_with('%')) return Size{*number / 100, true};
  if (starts_with_ignoring_case(value, "em")) return Size{*number, true};
  if (starts_with_ignoring_case(value, "pt")) return Size{*number * 4 / 3};
  if (value.empty() || starts_with_ignoring_case(value, "px") || !is_letter(value.front()))
    return Size{*number};
  return Size{*number * 16};  // rem, and near enough for the rare larger units
}

Colour rgb_function(std::string_view arguments) {
  Colour colour = 0;
  for (int channel = 0; channel < 4; ++channel) {
    auto text = take_next(arguments, [](char c) { return is_digit(c) || c == '.' || c == '%'; });
    const auto number = take_number(text);
    if (channel == 3) return !number || *number >= 1 ? colour : *number < 0.1F ? transparent : unknown_colour;
    if (!number) break;
    colour = colour << 8 | static_cast<Colour>(std::min(*number * (text.empty() ? 1 : 2.55F), 255.0F));
  }
  return unknown_colour;
}

Colour colour_of(std::string_view value) {
  constexpr auto named = std::to_array<std::pair<std::string_view, Colour>>({
      {"white", 0xFFFFFF},
      {"black", 0},
      {"transparent", transparent},
      {"snow", 0xFFFAFA},
      {"ivory", 0xFFFFF0},
      {"whitesmoke", 0xF5F5F5},
      {"ghostwhite", 0xF8F8FF},
      {"red", 0xFF0000},
      {"blue", 0x0000FF},
      {"green", 0x008000},
      {"yellow", 0xFFFF00},
      {"gray", 0x808080},
      {"silver", 0xC0C0C0},
      {"navy", 0x000080},
  });
  if (starts_with_ignoring_case(value, "rgb")) return rgb_function(value);
  const auto word = take_next(value, is_alphanumeric);
  Colour colour = 0;
  const bool is_hex =
      std::from_chars(word.data(), word.data() + word.size(), colour, 16).ptr == word.data() + word.size();
  if (is_hex && word.size() == 6) return colour;
  if (is_hex && word.size() == 3)
    return ((colour & 0xF00) << 8 | (colour & 0xF0) << 4 | (colour & 0xF)) * 0x11;
  for (const auto& [name, known] : named) {
    if (equal_ignoring_case(word, name)) return known;
  }
  return unknown_colour;
}

bool look_alike(Colour a, Colour b) {
  if (a >= unknown_colour || b >= unknown_colour) return false;
  int contrast = 0;
  for (const int shift : {0, 8, 16}) {
    contrast += std::abs(static_cast<int>(a >> shift & 0xFF) - static_cast<int>(b >> shift & 0xFF));
  }
  return contrast < least_contrast;
}

// What lies inside the braces that `css` starts within, which are then passed over.
std::string_view take_block(std::string_view& css) {
  int depth = 1;
  const auto block = take_while(css, [&](char c) { return (depth += c == '{' ? 1 : c == '}' ? -1 : 0) > 0; });
  if (!css.empty()) css.remove_prefix(1);
  return block;
}

std::string_view after_comments(std::string_view css) {
  const auto end = css.rfind("*/");
  return ascii::trim(end == std::string_view::npos ? css : css.substr(end + 2));
}

}  // namespace

void Declarations::read(std::string_view css) {
  while (!css.empty()) {
    auto value = take_until(css, ';');
    auto name = take_until(value, ':');
    if (name.find('/') != std::string_view::npos) name = after_comments(name);
    read_property(take_next(name, [](char c) { return !is_blank(c); }), value);
  }
}

void Declarations::read_property(std::string_view name, std::string_view value) {
  const auto is = [&](std::string_view property) {
    return name.size() == property.size() && equal_ignoring_case(name, property);
  };
  const auto says = [&](std::string_view keyword) { return starts_with_ignoring_case(value, keyword); };
  take_while(value, is_blank);
  if (value.empty()) return;
  if (is("color")) {
    if (!says("inherit")) colour = colour_of(value);
  } else if (is("font-size")) {
    font_size = font_size_of(ascii::trim(value));
  } else if (is("font")) {
    take_while(value, [](char c) { return !is_digit(c); });
    font_size = font_size_of(value);
  } else if (is("display")) {
    displayed = !says("none");
  } else if (is("visibility")) {
    visible = !says("hidden") && !says("collapse");
  } else if (is("opacity")) {
    opaque = take_number(value).value_or(1) >= 0.1F;
  } else if (is("background-color") || is("background")) {
    if (!says("none")) background = value.find("url(") == value.npos ? colour_of(value) : unknown_colour;
  } else if (is("background-image")) {
    background = unknown_colour;
  } else if (is("overflow")) {
    clips = says("hidden");
  } else if (is("height") || is("max-height") || is("width") || is("max-width")) {
    const auto length = take_number(value).value_or(2);
    if (length == 0 || (length <= 1 && says("px"))) collapsed = true;
  } else if (is("left") || is("top") || is("text-indent") || is("margin-left") || is("margin-top")) {
    if (take_number(value).value_or(0) <= -far_away_pixels) off_screen = true;
  }
}

void Declarations::read_attribute(std::string_view tag, std::string_view name, std::string_view value) {
  if (name == "hidden") {
    displayed = false;
  } else if (value.empty()) {
    return;
  } else if (name == "bgcolor") {
    if (!background) background = colour_of(value);
  } else if (name == "background") {
    background = unknown_colour;
  } else if ((name == "color" && tag == "font") || (name == "text" && tag == "body")) {
    colour = colour_of(value);
  } else if (name == "size" && tag == "font") {
    font_size = FontSize{16};  // even size 1 is legible
  } else if (name == "href" && tag == "a") {
    colour = unknown_colour;
  }
}

void Declarations::override_with(const Declarations& later) {
  for (const auto flag : {&Declarations::displayed, &Declarations::visible, &Declarations::opaque,
                          &Declarations::collapsed, &Declarations::clips, &Declarations::off_screen}) {
    if (later.*flag) this->*flag = later.*flag;
  }
  if (later.font_size) font_size = later.font_size;
  if (later.colour) colour = later.colour;
  if (later.background) background = later.background;
}

Appearance Appearance::child(const Declarations& declared) const {
  Appearance inner = *this;
  if (declared.displayed == false || declared.opaque == false) inner.removed = Hiding::not_displayed;
  if (declared.off_screen == true || (declared.collapsed == true && declared.clips == true)) {
    inner.removed = Hiding::out_of_view;
  }
  inner.visible = declared.visible.value_or(visible);
  if (const auto size = declared.font_size)
    inner.font_pixels = size->value * (size->relative ? font_pixels : 1);
  inner.colour = declared.colour.value_or(colour);
  if (declared.background.value_or(transparent) != transparent) inner.background = *declared.background;
  return inner;
}

Hiding Appearance::hiding() const {
  if (removed != Hiding::none) return removed;
  if (!visible) return Hiding::not_displayed;
  if (font_pixels < smallest_legible_pixels) return Hiding::tiny;
  return colour == transparent || look_alike(colour, background) ? Hiding::background_colour : Hiding::none;
}

void StyleSheet::read(std::string_view css) {
  while (!css.empty()) {
    auto selectors = after_comments(take_until(css, '{'));
    if (selectors.starts_with("<!--")) selectors.remove_prefix(4);
    if (const auto end = selectors.rfind(';'); end != selectors.npos) selectors.remove_prefix(end + 1);
    const auto block = take_block(css);
    if (selectors.find('@') != std::string_view::npos) continue;
    Declarations declared;
    declared.read(block);
    while (!selectors.empty()) add_rule(ascii::trim(take_until(selectors, ',')), declared);
  }
}

void StyleSheet::add_rule(std::string_view selector, const Declarations& declared) {
  const auto in_name = [](char c) { return is_alphanumeric(c) || c == '-' || c == '_'; };
  const auto tag = take_while(selector, in_name);
  if (selector.empty()) {
    by_tag_[ascii::lower(tag)].override_with(declared);
  } else if ((selector[0] == '.' || selector[0] == '#') && std::ranges::all_of(selector.substr(1), in_name)) {
    (selector[0] == '.' ? by_class_ : by_id_)[std::string(selector.substr(1))].override_with(declared);
  }
}

void StyleSheet::apply(std::string_view tag, std::string_view classes, std::string_view id,
                       Declarations& declared) const {
  const auto apply_from = [&](const Rules& rules, std::string_view name) {
    if (name.empty()) return;
    if (const auto rule = rules.find(name); rule != rules.end()) declared.override_with(rule->second);
  };
  apply_from(by_tag_, tag);
  while (!classes.empty()) apply_from(by_class_, take_next(classes, [](char c) { return !is_blank(c); }));
  apply_from(by_id_, id);
}

}  // namespace junkd
