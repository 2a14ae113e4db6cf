#pragma once

#include <string>
#include <string_view>

// Turns labelled bytes into text as mail clients do, with iconv. Nothing here fails, whatever the bytes.
namespace junkd {

// iconv's name for the label of an encoded word or parameter, which may be quoted or name a language too;
// "utf-8" if it is unknown. Lasts until the next call here.
std::string_view known_charset(std::string_view label);

// Decodes by the label alone, and as UTF-8 if that is missing or unknown. A byte that does not decode stands
// for its Latin-1 character, so the result is valid UTF-8. NUL bytes are left out.
// Returns either its input or a view of `storage`, which it overwrites.
std::string_view to_utf8(std::string_view bytes, std::string_view charset, std::string& storage);

}  // namespace junkd
