#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/model/judgement.hpp"

namespace junkd::spamd {

// Of the request line and its headers together.
constexpr std::size_t largest_request_head = 8 << 10;

enum class Verb : std::uint8_t { ping, skip, check, symbols, report, report_if_spam, process, headers, tell };

// The part of a request that comes before the message.
struct Request {
  Verb verb = Verb::ping;
  int minor_version = 0;  // of SPAMC/1.x
  std::string user;
  std::optional<std::size_t> content_length;  // without it, the message ends with the input
  bool compressed = false;

  // For TELL. "remote" in those headers means reporting to others, which junkd never does.
  std::optional<Label> message_class;
  bool set_local = false;
  bool remove_local = false;
};

// Throws Error if a message of this size is too large.
void check_message_size(std::size_t size);

// Reads the head of a request, split anywhere.
class RequestReader {
 public:
  // Takes what belongs to the head off the front of `input`, and returns the request once it is complete.
  // Throws Error, whose fault is the protocol's status code.
  std::optional<Request> read(std::string_view& input);

  [[nodiscard]] bool has_begun() const { return size_ != 0; }

 private:
  void read_request_line(std::string_view line);
  void read_header(std::string_view line);
  void check() const;

  std::optional<Request> request_;
  std::string line_;
  std::size_t size_ = 0;
};

}  // namespace junkd::spamd
