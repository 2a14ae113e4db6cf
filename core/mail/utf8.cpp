#include "core/mail/utf8.hpp"

#include <iconv.h>

#include <cerrno>

#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

void append_latin1(char byte, std::string& text) {
  if (byte != '\0') append_character(static_cast<unsigned char>(byte), text);
}

}  // namespace

std::string_view valid_prefix(std::string_view bytes) {
  std::size_t size = 0;
  while ((size += plain_prefix_size(bytes.substr(size))) < bytes.size()) {
    auto rest = bytes.substr(size);
    if (take_character(rest) <= 0) break;
    size = bytes.size() - rest.size();
  }
  return bytes.substr(0, size);
}

std::string made_valid(std::string_view bytes) {
  std::string text;
  while (true) {
    const auto valid = valid_prefix(bytes);
    text += valid;
    if (valid.size() == bytes.size()) return text;
    append_latin1(bytes[valid.size()], text);
    bytes.remove_prefix(valid.size() + 1);
  }
}

Converter::Converter(const std::string& charset) {
  iconv_t descriptor = iconv_open("UTF-8", charset.c_str());
  if (reinterpret_cast<std::intptr_t>(descriptor) != -1) descriptor_.reset(descriptor);
}

void Converter::Close::operator()(void* descriptor) const { iconv_close(descriptor); }

void Converter::convert(std::string_view bytes, std::string& text) const {
  iconv_t descriptor = descriptor_.get();
  iconv(descriptor, nullptr, nullptr, nullptr, nullptr);
  text.clear();
  char* in = const_cast<char*>(bytes.data());
  std::size_t in_left = bytes.size();
  std::array<char, 4096> block;
  // Some converters hold a letter back in case an accent follows; a last call without input releases it.
  for (bool flushed = false; !flushed;) {
    flushed = in_left == 0;
    char* out = block.data();
    std::size_t out_left = block.size();
    const auto result = iconv(descriptor, flushed ? nullptr : &in, &in_left, &out, &out_left);
    const bool stuck = result == static_cast<std::size_t>(-1) && errno != E2BIG && in_left > 0;
    text.append(block.data(), out);
    if (stuck) {
      append_latin1(*in++, text);
      --in_left;
    }
  }
}

}  // namespace junkd
