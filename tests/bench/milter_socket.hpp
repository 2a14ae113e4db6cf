#pragma once

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

// Milter packets over a blocking TCP socket. The benchmark's tools share no protocol code with the daemon,
// so that they treat it and its peers alike.
namespace junkd::bench {

inline std::string big_endian(std::size_t value) {
  const std::uint32_t swapped = htonl(static_cast<std::uint32_t>(value));
  return {reinterpret_cast<const char*>(&swapped), sizeof swapped};
}

inline std::uint32_t read_big_endian(const char* bytes) {
  std::uint32_t value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return ntohl(value);
}

inline sockaddr_in loopback(int port) {
  return {AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}, {}};
}

class MilterSocket {
 public:
  explicit MilterSocket(int descriptor) : descriptor_(descriptor) {
    const timeval patience{60, 0};
    setsockopt(descriptor_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    turn_on(TCP_NODELAY);
  }
  MilterSocket(const MilterSocket&) = delete;
  ~MilterSocket() { close(descriptor_); }

  void connect_to(int port) const {
    const sockaddr_in address = loopback(port);
    if (connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      throw std::runtime_error("cannot connect");
    }
  }

  // For the filter's side: Postfix leaves Nagle on, and would wait 40 ms after packets that get no reply.
  void acknowledge_at_once() { quick_ack_ = true; }

  void put(char command, std::string_view data) {
    (out_ += big_endian(data.size() + 1) + command) += data;
    if (out_.size() > 2 * buffer_size) flush();
  }

  void flush() {
    if (!out_.empty() && send(descriptor_, out_.data(), out_.size(), MSG_NOSIGNAL) != std::ssize(out_)) {
      throw std::runtime_error("cannot send");
    }
    out_.clear();
  }

  // Sends what was put, and returns the next packet from its command byte on.
  std::string next_packet() {
    flush();
    while (in_.size() < 4 || in_.size() - 4 < read_big_endian(in_.data())) {
      std::array<char, buffer_size> buffer;
      const ssize_t got = recv(descriptor_, buffer.data(), buffer.size(), 0);
      if (got <= 0) throw std::runtime_error("the connection ended");
      if (quick_ack_) turn_on(TCP_QUICKACK);
      in_.append(buffer.data(), static_cast<std::size_t>(got));
    }
    std::string packet = in_.substr(4, read_big_endian(in_.data()));
    in_.erase(0, 4 + packet.size());
    return packet;
  }

 private:
  static constexpr std::size_t buffer_size = 65536;

  void turn_on(int option) const {
    const int on = 1;
    setsockopt(descriptor_, IPPROTO_TCP, option, &on, sizeof on);
  }

  int descriptor_;
  bool quick_ack_ = false;
  std::string in_;
  std::string out_;
};

}  // namespace junkd::bench
