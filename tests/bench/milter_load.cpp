// Replays a corpus against any milter on loopback, one connection a message, in Postfix's order of commands
// and with the protocol options that the filter asks for. Prints an empty line when it starts to send, and
// one of JSON at the end. With MESSAGES of 0 it goes on until its standard input ends. Usage: milter_load
// PORT INDEX CONNECTIONS MESSAGES

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <sstream>
#include <thread>
#include <vector>

#include "core/mail/header_block.hpp"
#include "tests/bench/milter_socket.hpp"

namespace {

using namespace junkd::bench;
using namespace std::literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t body_chunk = 65535;
constexpr std::size_t max_failures = 100;
constexpr std::uint32_t keeps_leading_space = 0x100000;

struct Mail {
  std::vector<std::pair<std::string, std::string>> headers;  // folded with LF
  std::string body;                                          // with CRLF
};

Mail read_mail(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();

  Mail mail;
  junkd::HeaderCursor cursor(bytes.view());
  while (const auto header = cursor.next()) {
    std::string& value = mail.headers.emplace_back(header->name, header->value).second;
    std::erase_if(value, [](char c) { return c == '\r' || c == '\0'; });
  }
  std::istringstream lines{std::string(cursor.rest())};
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with('\r')) line.pop_back();
    mail.body += line + "\r\n";
  }
  if (mail.body.starts_with("\r\n")) mail.body.erase(0, 2);
  return mail;
}

std::vector<Mail> read_corpus(const std::filesystem::path& index) {
  std::vector<Mail> corpus;
  std::ifstream lines(index);
  for (std::string label, path; std::getline(lines >> label >> std::ws, path);) {
    corpus.push_back(read_mail(index.parent_path() / path));
  }
  if (corpus.empty()) throw std::runtime_error(index.string() + " lists no message");
  return corpus;
}

class Delivery {
 public:
  explicit Delivery(int port) : filter_(socket(AF_INET, SOCK_STREAM, 0)) {
    filter_.connect_to(port);
    filter_.put('O', big_endian(6) + big_endian(0x1FF) + big_endian(0x1FFFFF));
    const std::string agreed = filter_.next_packet();
    if (agreed.size() < 13 || agreed[0] != 'O') throw std::runtime_error("bad negotiation");
    options_ = read_big_endian(agreed.data() + 9);
  }

  // Whether the filter tagged the message as spam.
  bool deliver(const Mail& mail, std::size_t queue_id) {
    step('C', "mail.example.org\0"s + "4\x30\x39" + "192.0.2.1\0"s, 0x1, 0x1000);
    step('H', "mail.example.org\0"sv, 0x2, 0x2000);
    step('M', "<sender@example.org>\0"sv, 0x4, 0x4000);
    step('R', "<user@example.com>\0"sv, 0x8, 0x8000);
    step('T', "", 0x200, 0x10000);
    for (const auto& [name, value] : mail.headers) {
      const bool drop_space = !(options_ & keeps_leading_space) && value.starts_with(' ');
      step('L', name + '\0' + value.substr(drop_space ? 1 : 0) + '\0', 0x20, 0x80);
    }
    step('N', "", 0x40, 0x40000);
    for (std::size_t at = 0; at < mail.body.size(); at += body_chunk) {
      if (step('B', std::string_view(mail.body).substr(at, body_chunk), 0x10, 0x80000) == 's') break;
    }
    filter_.put('D', "Ei\0"s + std::to_string(queue_id) + '\0');
    filter_.put('E', "");
    const bool tagged = read_verdict();
    filter_.put('A', "");
    filter_.put('Q', "");
    filter_.flush();
    return tagged;
  }

 private:
  // `unwanted` and `unanswered` are the options that leave out this command and its reply.
  char step(char command, std::string_view data, std::uint32_t unwanted, std::uint32_t unanswered) {
    if (options_ & unwanted) return 'c';
    filter_.put(command, data);
    if (options_ & unanswered) return 'c';
    const char answer = filter_.next_packet()[0];
    if (answer != 'c' && answer != 's') throw std::runtime_error("a verdict before the end of the message");
    return answer;
  }

  bool read_verdict() {
    for (bool tagged = false;;) {
      std::string packet = filter_.next_packet();
      if (packet[0] == 'c' || packet[0] == 'a') return tagged;
      if ("himpq"sv.find(packet[0]) == std::string_view::npos) throw std::runtime_error("not accepted");
      std::erase(packet, ' ');
      if (packet.find("X-Junkd\0error"sv) != std::string::npos) {
        throw std::runtime_error("the verdict is error");
      }
      tagged |= packet.ends_with("X-Spam-Flag\0YES\0"sv) || packet.ends_with("X-Spam\0Yes\0"sv);
    }
  }

  MilterSocket filter_;
  std::uint32_t options_ = 0;
};

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void replay(int port, const std::vector<Mail>& corpus, int connections, std::size_t messages) {
  std::atomic<std::size_t> last = messages == 0 ? SIZE_MAX : messages;
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> failed = 0;
  std::atomic<std::size_t> tagged = 0;
  std::mutex mutex;
  std::vector<double> milliseconds;
  const auto send_all = [&] {
    for (std::size_t i = 0; (i = next++) < last && failed < max_failures;) {
      const auto began = Clock::now();
      try {
        if (Delivery(port).deliver(corpus[i % corpus.size()], i)) ++tagged;
      } catch (const std::runtime_error& failure) {
        if (failed++ == 0) fmt::print(stderr, "message {}: {}\n", i, failure.what());
      }
      const double took = 1000 * seconds_since(began);
      const std::scoped_lock lock(mutex);
      milliseconds.push_back(took);
    }
  };

  const auto began = Clock::now();
  std::vector<std::jthread> senders(static_cast<std::size_t>(connections));
  for (std::jthread& sender : senders) sender = std::jthread(send_all);
  std::puts("");
  std::fflush(stdout);
  if (messages == 0) {
    std::getchar();
    last = 1;
  }
  senders.clear();

  const std::size_t sent = milliseconds.size();
  const double seconds = seconds_since(began);
  std::ranges::sort(milliseconds);
  fmt::print(R"({{"messages": {}, "failed": {}, "tagged": {}, "seconds": {}, "p99_ms": {}}})"
             "\n",
             sent, failed.load(), tagged.load(), seconds, milliseconds[sent * 99 / 100]);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return std::fputs("usage: milter_load PORT INDEX CONNECTIONS MESSAGES\n", stderr), 2;
  try {
    replay(std::stoi(argv[1]), read_corpus(argv[2]), std::max(1, std::stoi(argv[3])), std::stoul(argv[4]));
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "milter_load: %s\n", failure.what());
    return 1;
  }
}
