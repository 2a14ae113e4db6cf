#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/features/features.hpp"

namespace junkd {

// Names a message by its content. It survives delivery (line ends, folding, added and rewritten headers,
// our own tags), and two messages that only share a Message-ID get different ones.
using MessageId = std::array<std::uint8_t, 16>;

// Features with the token that each one stands for, as valid UTF-8 and in the order of `hashes`.
struct NamedFeatures {
  Features features;
  std::vector<std::string> names;
};

// Turns the bytes of a message into what the model sees. Any bytes are a message: there is no error.
// The result is the same for LF and CRLF, with or without an mbox line or delivery headers, and for the
// whole message as for the part that a MessageBuffer keeps. Safe to share between threads.
class FeatureReader {
 public:
  struct Options {
    std::uint64_t seed = 0;
    std::vector<std::string> own_headers;  // written by junkd, so never read
    std::string subject_tag;               // likewise; may be empty
  };

  explicit FeatureReader(Options options);

  [[nodiscard]] Features read(std::string_view message) const;
  [[nodiscard]] NamedFeatures read_with_names(std::string_view message) const;
  [[nodiscard]] MessageId identify(std::string_view message) const;

 private:
  Options options_;
};

}  // namespace junkd
