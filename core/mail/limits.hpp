#pragma once

#include <cstddef>

// How much of a message is read. Past a limit the message still gets a verdict, on what was read.
// These shape the stored features, and the identity of each message that reaches one (part_splitter.hpp).
namespace junkd::limits {

constexpr std::size_t kib = 1024;

constexpr std::size_t message_size = 256 * kib * kib;  // the rest is ignored
constexpr std::size_t header_size = 16 * kib;          // the rest of that header is ignored

// Past these, only the first of each header that a mail client acts on is kept.
constexpr std::size_t message_headers_size = 64 * kib;
constexpr std::size_t part_headers_size = kib;

// What is kept of the start and the end of a body. Keeping the end defeats any amount of padding.
struct Allowance {
  std::size_t head = 0;
  std::size_t tail = 0;
};
constexpr Allowance text{192 * kib, 64 * kib};
constexpr Allowance late_text{12 * kib, 4 * kib};  // once `ample_size` has been kept
constexpr Allowance attachment{256, 0};
constexpr std::size_t ample_size = 512 * kib;

// Past any of these, the rest of the message is one plain text.
constexpr std::size_t kept_size = 1024 * kib;
constexpr std::size_t parts = 1000;
constexpr std::size_t multipart_depth = 100;

// A message that is attached more deeply is read as plain text.
constexpr std::size_t message_depth = 4;

}  // namespace junkd::limits
