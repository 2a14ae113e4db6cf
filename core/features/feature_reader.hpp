#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/features/features.hpp"
#include "core/identity/identity.hpp"

namespace junkd {

// What a lesson needs of a message. Look it up under `id`, then under `former_id`; file it under `id`.
struct Reading {
  MessageId id{};
  std::optional<MessageId> former_id;  // what junkd 0.1.0 called the message, if that was something else
  std::shared_ptr<const Features> features;
};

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
  [[nodiscard]] Reading read_lesson(std::string_view message) const;

 private:
  Options options_;
};

}  // namespace junkd
