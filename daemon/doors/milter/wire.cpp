#include "daemon/doors/milter/wire.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "core/error.hpp"

namespace junkd::milter {
namespace {

constexpr std::size_t number_size = sizeof(std::uint32_t);

// The size of the packet that starts `bytes`, as far as they tell it.
std::size_t packet_size(std::string_view bytes) {
  if (bytes.size() < number_size) return number_size;
  const std::uint32_t length = take_number(bytes);
  if (length == 0 || length > largest_packet) {
    throw Error(Fault::protocol, fmt::format("a packet of {} bytes, where 1 to {} are allowed; is the client "
                                             "a mail server that speaks milter?",
                                             length, largest_packet));
  }
  return number_size + length;
}

Packet unpack(std::string_view bytes) {
  return {static_cast<Command>(bytes[number_size]), bytes.substr(number_size + 1)};
}

}  // namespace

std::optional<Packet> PacketReader::next(std::string_view& input) {
  if (std::exchange(given_out_, false)) std::string().swap(partial_);
  const auto take = [&input](std::size_t count) {
    const std::string_view taken = input.substr(0, count);
    input.remove_prefix(taken.size());
    return taken;
  };
  if (partial_.empty()) {
    if (const std::size_t size = packet_size(input); input.size() >= size) return unpack(take(size));
  }
  while (!input.empty()) {
    partial_ += take(packet_size(partial_) - partial_.size());
    given_out_ = partial_.size() == packet_size(partial_);
    if (given_out_) return unpack(partial_);
  }
  return std::nullopt;
}

std::uint32_t take_number(std::string_view& data) {
  if (data.size() < number_size) throw Error(Fault::protocol, "a packet ends inside a number");
  std::uint32_t value = 0;
  std::memcpy(&value, data.data(), number_size);
  data.remove_prefix(number_size);
  return ntohl(value);
}

std::string_view take_string(std::string_view& data) {
  const auto end = data.find('\0');
  if (end == std::string_view::npos) throw Error(Fault::protocol, "a packet ends inside a string");
  const std::string_view text = data.substr(0, end);
  data.remove_prefix(end + 1);
  return text;
}

std::string number(std::uint32_t value) {
  value = htonl(value);
  return {reinterpret_cast<const char*>(&value), number_size};
}

void put(std::string& out, Reply reply, std::string_view numbers,
         std::initializer_list<std::string_view> strings) {
  std::size_t length = 1 + numbers.size();
  for (const std::string_view text : strings) length += text.size() + 1;
  out.append(number(static_cast<std::uint32_t>(length))).append(1, static_cast<char>(reply)).append(numbers);
  for (const std::string_view text : strings) out.append(text).push_back('\0');
}

}  // namespace junkd::milter
