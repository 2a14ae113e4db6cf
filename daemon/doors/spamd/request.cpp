#include "daemon/doors/spamd/request.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>

#include "core/ascii.hpp"
#include "core/error.hpp"
#include "daemon/doors/tagging/scanner.hpp"

namespace junkd::spamd {
namespace {

// In the order of Verb.
constexpr std::array<std::string_view, 9> verb_names = {
    "PING", "SKIP", "CHECK", "SYMBOLS", "REPORT", "REPORT_IFSPAM", "PROCESS", "HEADERS", "TELL"};

template <typename Number>
Number read_number(std::string_view text, std::string_view what) {
  Number number{};
  const auto read = std::from_chars(text.data(), text.data() + text.size(), number);
  if (read.ec != std::errc{} || read.ptr != text.data() + text.size()) {
    throw Error(Fault::protocol, fmt::format("{} is not a number", what));
  }
  return number;
}

}  // namespace

void check_message_size(std::size_t size) {
  if (size > largest_held_message) {
    throw Error(Fault::bad_data, fmt::format("the message is over {} bytes", largest_held_message));
  }
}

std::optional<Request> RequestReader::read(std::string_view& input) {
  while (!input.empty()) {
    const std::size_t count = std::min(input.find('\n'), input.size() - 1) + 1;
    size_ += count;
    if (size_ > largest_request_head) {
      throw Error(Fault::protocol,
                  fmt::format("the request's headers are over {} bytes", largest_request_head));
    }
    line_ += input.substr(0, count);
    input.remove_prefix(count);
    if (!line_.ends_with('\n')) break;

    const std::string_view line = ascii::trim(line_);
    if (!request_) {
      read_request_line(line);
      if (request_->verb == Verb::ping || request_->verb == Verb::skip) return request_;
    } else if (line.empty()) {
      check();
      return request_;
    } else {
      read_header(line);
    }
    line_.clear();
  }
  return std::nullopt;
}

void RequestReader::read_request_line(std::string_view line) {
  constexpr std::string_view protocol = " SPAMC/1.";
  const auto gap = line.find(protocol);
  const auto* const verb = std::ranges::find(verb_names, line.substr(0, gap));
  if (gap == std::string_view::npos || verb == verb_names.end()) {
    throw Error(Fault::protocol, "the first line must be a known verb and SPAMC/1.x");
  }
  request_ = Request{.verb = static_cast<Verb>(verb - verb_names.begin()),
                     .minor_version = read_number<int>(line.substr(gap + protocol.size()), "the version")};
}

void RequestReader::read_header(std::string_view line) {
  const auto colon = line.find(':');
  if (colon == std::string_view::npos) throw Error(Fault::protocol, "a header of the request has no colon");
  const std::string name = ascii::lower(ascii::trim(line.substr(0, colon)));
  const std::string_view value = ascii::trim(line.substr(colon + 1));
  const std::string word = ascii::lower(value);
  if (name == "content-length") {
    request_->content_length = read_number<std::size_t>(value, "Content-length");
  } else if (name == "user") {
    request_->user = value;
  } else if (name == "compress") {
    if (word != "zlib") throw Error(Fault::protocol, "the only known compression is zlib");
    request_->compressed = true;
  } else if (name == "message-class") {
    if (word != "spam" && word != "ham") throw Error(Fault::usage, "Message-class must be spam or ham");
    request_->message_class = word == "spam" ? Label::spam : Label::ham;
  } else if (name == "set" || name == "remove") {
    (name == "set" ? request_->set_local : request_->remove_local) = word.find("local") != std::string::npos;
  }
}

void RequestReader::check() const {
  check_message_size(request_->content_length.value_or(0));
  if (request_->verb != Verb::tell || !request_->set_local) return;
  if (request_->remove_local) throw Error(Fault::usage, "TELL cannot both set and remove");
  if (!request_->message_class) throw Error(Fault::usage, "Message-class is missing");
}

}  // namespace junkd::spamd
