#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

// The few calls into GLib that the console makes, with C++ ownership.
namespace junkd::http {

std::string valid_utf8(std::string_view bytes);

// For comparing text in any script without regard to case.
std::string folded(std::string_view text);

std::string sha256_hex(std::string_view bytes);

std::string escape_for_url(const std::string& text);

// Decodes "a=1&b=2". Throws Error (usage) if it is malformed or not UTF-8.
std::map<std::string, std::string, std::less<>> parse_query(std::string_view query);

}  // namespace junkd::http
