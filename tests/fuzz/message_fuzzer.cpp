// Any bytes are a message, and it reads the same however it travels.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "core/features/feature_reader.hpp"
#include "core/mail/attached_messages.hpp"
#include "core/mail/charsets.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/part_splitter.hpp"

namespace junkd {
namespace {

void require(bool condition, int line = __builtin_LINE()) {
  if (condition) return;
  std::fprintf(stderr, "the check on line %d failed\n", line);
  std::abort();
}

std::string with_crlf(std::string_view message) {
  std::string converted;
  for (const char c : message) {
    if (c == '\n') converted += '\r';
    converted += c;
  }
  return converted;
}

// What a MessageBuffer keeps of a large message, here of a small one too.
std::string kept_in_pieces(std::string_view message, std::size_t piece_size) {
  PartSplitter splitter;
  for (std::size_t at = 0; at < message.size(); at += piece_size)
    splitter.append(message.substr(at, piece_size));
  return std::move(splitter).finish().as_message();
}

void check(std::string_view message) {
  static const FeatureReader reader({.seed = 1, .own_headers = {"X-Own"}, .subject_tag = "[own]"});
  const auto named = reader.read_with_names(message);
  const auto id = reader.identify(message);
  require(named.names.size() == named.features.hashes.size());
  std::string storage;
  for (const auto& name : named.names) require(to_utf8(name, {}, storage) == name);

  const auto kept = kept_in_pieces(message, 1 + message.size() % 13);
  require(kept == PartSplitter::split(message).as_message());
  require(reader.read(kept) == named.features && reader.identify(kept) == id);

  // Hundreds of carriage returns in a row can run into the limit on a line.
  if (message.find(std::string(900, '\r')) == std::string_view::npos) {
    require(PartSplitter::split(with_crlf(message)).as_message() == kept);
  }
  if (!header_name(message.substr(0, 900)).empty()) {
    const auto delivered =
        "Return-Path: <>\nReceived: by mx with LMTP\nReceived: by mx (Postfix)\n" + std::string(message);
    require(PartSplitter::split(delivered).as_message() == kept);
  }
  for (const auto& attached : attached_messages(message)) looks_like_mail(attached);
}

}  // namespace
}  // namespace junkd

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  junkd::check({reinterpret_cast<const char*>(data), size});
  return 0;
}
