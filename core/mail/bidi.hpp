#pragma once

#include <string>
#include <string_view>

// The character that turns text round, so that "topkcaj" is shown as "jackpot".
namespace junkd {

constexpr std::string_view right_to_left_override = "\xE2\x80\xAE";  // U+202E
constexpr std::string_view end_of_override = "\xE2\x80\xAC";

inline bool has_override(std::string_view text) { return text.find(right_to_left_override) != text.npos; }

// Puts each line of valid UTF-8 that holds an override into the order in which a person reads what is shown:
// Latin from the left, Arabic and Hebrew from the right. It loses its brackets. Other lines stay as they are.
std::string in_reading_order(std::string text);

}  // namespace junkd
