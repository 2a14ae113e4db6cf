#include "core/css/colour.hpp"

#include <charconv>
#include <cmath>
#include <unordered_map>

#include "core/css/quantity.hpp"
#include "core/css/syntax.hpp"

namespace junkd::css {
namespace {

// CSS Color 4, section 6.
constexpr std::string_view named_colours =
    "aliceblue#f0f8ff antiquewhite#faebd7 aqua#00ffff aquamarine#7fffd4 azure#f0ffff beige#f5f5dc "
    "bisque#ffe4c4 black#000000 blanchedalmond#ffebcd blue#0000ff blueviolet#8a2be2 brown#a52a2a "
    "burlywood#deb887 cadetblue#5f9ea0 canvas#ffffff canvastext#000000 chartreuse#7fff00 chocolate#d2691e "
    "coral#ff7f50 cornflowerblue#6495ed cornsilk#fff8dc crimson#dc143c cyan#00ffff darkblue#00008b "
    "darkcyan#008b8b darkgoldenrod#b8860b darkgray#a9a9a9 darkgreen#006400 darkgrey#a9a9a9 darkkhaki#bdb76b "
    "darkmagenta#8b008b darkolivegreen#556b2f darkorange#ff8c00 darkorchid#9932cc darkred#8b0000 "
    "darksalmon#e9967a darkseagreen#8fbc8f darkslateblue#483d8b darkslategray#2f4f4f darkslategrey#2f4f4f "
    "darkturquoise#00ced1 darkviolet#9400d3 deeppink#ff1493 deepskyblue#00bfff dimgray#696969 "
    "dimgrey#696969 dodgerblue#1e90ff firebrick#b22222 floralwhite#fffaf0 forestgreen#228b22 fuchsia#ff00ff "
    "gainsboro#dcdcdc ghostwhite#f8f8ff gold#ffd700 goldenrod#daa520 gray#808080 green#008000 "
    "greenyellow#adff2f grey#808080 honeydew#f0fff0 hotpink#ff69b4 indianred#cd5c5c indigo#4b0082 "
    "ivory#fffff0 khaki#f0e68c lavender#e6e6fa lavenderblush#fff0f5 lawngreen#7cfc00 lemonchiffon#fffacd "
    "lightblue#add8e6 lightcoral#f08080 lightcyan#e0ffff lightgoldenrodyellow#fafad2 lightgray#d3d3d3 "
    "lightgreen#90ee90 lightgrey#d3d3d3 lightpink#ffb6c1 lightsalmon#ffa07a lightseagreen#20b2aa "
    "lightskyblue#87cefa lightslategray#778899 lightslategrey#778899 lightsteelblue#b0c4de "
    "lightyellow#ffffe0 lime#00ff00 limegreen#32cd32 linen#faf0e6 magenta#ff00ff maroon#800000 "
    "mediumaquamarine#66cdaa mediumblue#0000cd mediumorchid#ba55d3 mediumpurple#9370db "
    "mediumseagreen#3cb371 mediumslateblue#7b68ee mediumspringgreen#00fa9a mediumturquoise#48d1cc "
    "mediumvioletred#c71585 midnightblue#191970 mintcream#f5fffa mistyrose#ffe4e1 moccasin#ffe4b5 "
    "navajowhite#ffdead navy#000080 oldlace#fdf5e6 olive#808000 olivedrab#6b8e23 orange#ffa500 "
    "orangered#ff4500 orchid#da70d6 palegoldenrod#eee8aa palegreen#98fb98 paleturquoise#afeeee "
    "palevioletred#db7093 papayawhip#ffefd5 peachpuff#ffdab9 peru#cd853f pink#ffc0cb plum#dda0dd "
    "powderblue#b0e0e6 purple#800080 rebeccapurple#663399 red#ff0000 rosybrown#bc8f8f royalblue#4169e1 "
    "saddlebrown#8b4513 salmon#fa8072 sandybrown#f4a460 seagreen#2e8b57 seashell#fff5ee sienna#a0522d "
    "silver#c0c0c0 skyblue#87ceeb slateblue#6a5acd slategray#708090 slategrey#708090 snow#fffafa "
    "springgreen#00ff7f steelblue#4682b4 tan#d2b48c teal#008080 thistle#d8bfd8 tomato#ff6347 "
    "turquoise#40e0d0 violet#ee82ee wheat#f5deb3 white#ffffff whitesmoke#f5f5f5 window#ffffff "
    "windowtext#000000 yellow#ffff00 yellowgreen#9acd32 transparent#00000000 ";

std::optional<Colour> from_hex(std::string_view digits) {
  const std::size_t width = digits.size() <= 4 ? 1 : 2;
  if (digits.size() != 3 * width && digits.size() != 4 * width) return std::nullopt;
  Colour colour = {0, 0, 0, 255};
  for (std::size_t i = 0; i * width < digits.size(); ++i) {
    const auto piece = digits.substr(i * width, width);
    unsigned value = 0;
    if (std::from_chars(piece.begin(), piece.end(), value, 16).ptr != piece.end()) return std::nullopt;
    colour[i] = static_cast<float>(width == 1 ? value * 0x11 : value);
  }
  colour[3] /= 255;
  return colour;
}

std::optional<Colour> from_name(std::string_view name) {
  static const auto digits_by_name = [] {
    std::unordered_map<std::string_view, std::string_view> all;
    for (auto rest = named_colours; !rest.empty();) {
      const auto known = take_until(rest, '#');
      all.emplace(known, take_until(rest, ' '));
    }
    return all;
  }();
  const auto found = digits_by_name.find(ascii::lower(name));
  return found == digits_by_name.end() ? std::nullopt : from_hex(found->second);
}

// CSS Color 4, section 7.1.
Colour from_hsl(const Colour& hsl) {
  const float lightness = hsl[2] / 100;
  const float reach = hsl[1] / 100 * std::min(lightness, 1 - lightness);
  const auto channel = [&](float offset) {
    const float sector = std::fmod(std::fmod(offset + hsl[0] / 30, 12.0F) + 12, 12.0F);
    return 255 * (lightness - reach * std::clamp(std::min(sector - 3, 9 - sector), -1.0F, 1.0F));
  };
  return {channel(0), channel(8), channel(4), hsl[3]};
}

std::optional<Colour> from_call(Call call) {
  const bool is_hsl = is_among(call.name, "hsl hsla");
  if (!is_hsl && !is_among(call.name, "rgb rgba")) return std::nullopt;
  const auto count = [all = call.arguments](char c) {
    return static_cast<std::size_t>(std::ranges::count(all, c));
  };
  Colour colour = {0, 0, 0, 1};
  std::size_t i = 0;
  std::size_t percents = 0;
  for (; i < 3 || !call.arguments.empty(); ++i) {
    const auto quantity = quantity_of(take_component(call.arguments));
    if (i == colour.size() || !quantity || (quantity->has_unit && quantity->number != 0) ||
        quantity->ems != 0)
      return std::nullopt;
    percents += i < 3 && quantity->has_unit ? 1 : 0;
    const float whole = i == 3 ? 1.0F : is_hsl ? 100.0F : 255.0F;
    colour[i] = quantity->number + quantity->percent / 100 * whole;
    if (!is_hsl || i > 0) colour[i] = std::clamp(colour[i], 0.0F, whole);
  }
  const bool is_old_form = count(',') == i - 1 && (is_hsl ? percents == 2 : percents % 3 == 0);
  if (!is_old_form && (count(',') != 0 || count('/') != i - 3)) return std::nullopt;
  return is_hsl ? from_hsl(colour) : colour;
}

}  // namespace

std::optional<Colour> colour_of(std::string_view component) {
  if (component.starts_with('#')) return from_hex(component.substr(1));
  return component.ends_with(')') ? from_call(call_in(component)) : from_name(component);
}

}  // namespace junkd::css
