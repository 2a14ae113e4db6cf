#pragma once

#include <boost/pfr/core.hpp>
#include <cstdint>
#include <string>
#include <string_view>

#include "daemon/service/reports.hpp"
#include "storage/codec.hpp"

// What commands and the daemon say on the control socket. It is private to one release of junkd.
// A frame is a 32-bit length and that many bytes. A request's frame holds the version, the Operation and its
// arguments; a reply's holds 0 and the result, or a Fault and its text.
namespace junkd::control {

constexpr std::uint8_t version = 2;
constexpr std::size_t length_size = sizeof(std::uint32_t);
constexpr std::size_t largest_request = 16U << 20U;
constexpr std::size_t most_messages_per_request = 2000;

enum class Operation : std::uint8_t {
  scan,
  classify,
  explain,
  teach,
  status,
  settings,
  lessons,
  undo,
  check,
  restore,
  mailbox_notes,
  keep_notes
};

struct Nothing {};

struct ScanRequest {
  std::string message;
  std::string door;
  std::string queue_id;
  std::string recipient;
};

struct JudgeRequest {
  std::string message;
  std::string user;
};

struct ListRequest {
  LessonFilter filter;
  std::size_t limit = 0;
};

struct Taught {
  std::vector<TeachReport::Item> items;
  std::int64_t batch = 0;
  std::vector<Suspect> suspects;
  std::size_t expired = 0;
};

template <typename... T>
std::string frame(const T&... values) {
  std::string bytes = codec::encode(std::uint32_t{0}, values...);
  return bytes.replace(0, length_size, codec::encode(static_cast<std::uint32_t>(bytes.size() - length_size)));
}

inline std::string failure_frame(const Error& error) {
  return frame(error.fault(), std::string(error.what()));
}

}  // namespace junkd::control

namespace junkd::codec {

// Nothing here is stored, so each struct simply travels as all its members.
template <typename T>
  requires std::is_aggregate_v<T>
struct Layout<T> {
  static auto of(auto& record) { return boost::pfr::structure_tie(record); }
};

}  // namespace junkd::codec
