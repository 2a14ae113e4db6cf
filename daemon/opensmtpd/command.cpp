#include "daemon/opensmtpd/command.hpp"

#include <chrono>
#include <cstdio>

#include "core/ascii.hpp"
#include "daemon/control/client.hpp"
#include "daemon/opensmtpd/filter.hpp"
#include "daemon/tagging/standard_streams.hpp"

namespace junkd {
namespace {

using Clock = std::chrono::steady_clock;

// A connection for each message outlasts restarts of the daemon, and picks up its reloaded settings.
class DaemonLink {
 public:
  explicit DaemonLink(const Settings& settings)
      : own_(settings), latest_(std::make_shared<Settings>(settings)) {}

  [[nodiscard]] std::shared_ptr<const Settings> settings() const { return latest_; }

  Judgement scan(std::string_view message, const Envelope& envelope) {
    const auto began = Clock::now();
    if (began >= rest_until_) {
      try {
        Client client(own_, std::nullopt);
        latest_ = std::make_shared<Settings>(client.settings());
        return client.scan(message, envelope);
      } catch (const std::exception& error) {
        // All sessions wait while one does, so a daemon that hangs is left alone for longer than it took.
        const auto took = Clock::now() - began;
        if (took > std::chrono::seconds(1)) rest_until_ = Clock::now() + 4 * took;
        std::fprintf(stderr, "passing mail unjudged: %s\n", ascii::printable(error.what()).c_str());
      }
    }
    return {.verdict = Verdict::error, .reason = "the daemon did not answer"};
  }

 private:
  Settings own_;
  std::shared_ptr<const Settings> latest_;
  Clock::time_point rest_until_;
};

}  // namespace

int run_opensmtpd(const Settings& settings) {
  DaemonLink daemon(settings);
  opensmtpd::Filter filter(
      {std::bind_front(&DaemonLink::settings, &daemon), std::bind_front(&DaemonLink::scan, &daemon)},
      write_output);
  for (auto input = read_input(); !input.empty(); input = read_input()) filter.receive(input);
  return 0;
}

}  // namespace junkd
