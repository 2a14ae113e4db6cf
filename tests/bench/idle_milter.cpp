// A milter that takes each message and does nothing: the least that any filter can cost a mail server.
// Usage: idle_milter PORT

#include <cstdio>
#include <cstdlib>
#include <thread>

#include "tests/bench/milter_socket.hpp"

namespace {

using namespace junkd::bench;

// No CONNECT, HELO, unknown commands or DATA, and no reply before the end of the message.
constexpr std::uint32_t wanted_options = 0x1 | 0x2 | 0x100 | 0x200 | 0x80 | 0xFF000;

void serve(int descriptor) {
  MilterSocket server(descriptor);
  server.acknowledge_at_once();
  try {
    for (char command = 0; command != 'Q';) {
      command = server.next_packet()[0];
      if (command == 'O') server.put('O', big_endian(6) + big_endian(0) + big_endian(wanted_options));
      if (command == 'E') server.put('c', "");
    }
  } catch (const std::runtime_error&) {
    return;  // a mail server may hang up without QUIT
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return std::fputs("usage: idle_milter PORT\n", stderr), 2;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  const sockaddr_in address = loopback(std::atoi(argv[1]));
  if (bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      listen(listener, SOMAXCONN) == 0) {
    for (int client = 0; (client = accept(listener, nullptr, nullptr)) >= 0;)
      std::thread(serve, client).detach();
  }
  std::perror("idle_milter");
  return 1;
}
