#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

// The milter protocol's packets. The numbers are those of Sendmail's mfdef.h.
namespace junkd::milter {

// Postfix sends each header in one packet, by default of up to 100 KiB.
constexpr std::size_t largest_packet = 1 << 20;

enum class Command : char {
  abort = 'A',
  body = 'B',
  connect = 'C',
  macros = 'D',
  end_of_message = 'E',
  helo = 'H',
  next_client = 'K',
  header = 'L',
  mail = 'M',
  end_of_headers = 'N',
  negotiate = 'O',
  quit = 'Q',
  recipient = 'R',
  data = 'T',
  unknown = 'U',
};

enum class Reply : char {
  proceed = 'c',
  add_header = 'h',
  change_header = 'm',
  negotiate = 'O',
  quarantine = 'q',
  skip = 's',
  smtp_reply = 'y',
};

// What the filter may do to a message.
namespace may {
constexpr std::uint32_t add_headers = 0x1;
constexpr std::uint32_t change_headers = 0x10;
constexpr std::uint32_t quarantine = 0x20;
constexpr std::uint32_t choose_macros = 0x100;
}  // namespace may

namespace option {
constexpr std::uint32_t skip = 0x400;
constexpr std::uint32_t leading_space = 0x100000;
}  // namespace option

struct Packet {
  Command command;
  std::string_view data;
};

// Cuts a stream, split anywhere, into packets. Only a split packet is copied.
class PacketReader {
 public:
  // Takes the next packet off the front of `input`, or keeps all of `input` if that completes none.
  // The packet lasts until the next call. Throws Error for an impossible length.
  std::optional<Packet> next(std::string_view& input);

  [[nodiscard]] std::size_t bytes_held() const { return partial_.size(); }

 private:
  std::string partial_;
  bool given_out_ = false;
};

// These take a field off the front of a packet's data, and throw Error if it is not there.
std::uint32_t take_number(std::string_view& data);
std::string_view take_string(std::string_view& data);

std::string number(std::uint32_t value);

// Appends a packet of `numbers`, as made by number(), and then `strings`, each with its NUL.
void put(std::string& out, Reply reply, std::string_view numbers = {},
         std::initializer_list<std::string_view> strings = {});

}  // namespace junkd::milter
