#include "daemon/cli/opensmtpd.hpp"

#include <chrono>
#include <cstdio>

#include "core/ascii.hpp"
#include "daemon/cli/standard_streams.hpp"
#include "daemon/doors/control/client.hpp"
#include "daemon/doors/opensmtpd/filter.hpp"

namespace junkd {
namespace {

using Clock = std::chrono::steady_clock;

// smtpd puts this in its own log.
void complain(const std::exception& error) {
  std::fprintf(stderr, "passing mail unjudged: %s\n", ascii::printable(error.what()).c_str());
}

// A connection for each message outlasts restarts of the daemon, and picks up its reloaded settings.
class DaemonScanner {
 public:
  explicit DaemonScanner(const std::function<Settings()>& load_settings) : load_settings_(load_settings) {
    try {
      latest_ = std::make_shared<Settings>(own_settings());
    } catch (const std::exception& error) {
      complain(error);
    }
  }

  [[nodiscard]] std::shared_ptr<const Settings> settings() const { return latest_; }

  Judgement scan(std::string_view message, const Envelope& envelope) {
    const auto began = Clock::now();
    if (began >= rest_until_) {
      try {
        Client client(own_settings(), std::nullopt);
        latest_ = std::make_shared<Settings>(client.settings());
        return client.scan(message, envelope);
      } catch (const std::exception& error) {
        // All sessions wait while one does, so a daemon that hangs is left alone for longer than it took.
        const auto took = Clock::now() - began;
        if (took > std::chrono::seconds(1)) rest_until_ = Clock::now() + 4 * took;
        complain(error);
      }
    }
    return {.verdict = Verdict::error, .reason = "the daemon did not answer"};
  }

 private:
  // Bad settings are read again for each message, so that mending them needs no restart of smtpd.
  const Settings& own_settings() { return own_ ? *own_ : own_.emplace(load_settings_()); }

  const std::function<Settings()>& load_settings_;
  std::optional<Settings> own_;
  std::shared_ptr<const Settings> latest_ = std::make_shared<Settings>();
  Clock::time_point rest_until_;
};

}  // namespace

int run_opensmtpd(const std::function<Settings()>& load_settings) {
  DaemonScanner daemon(load_settings);
  opensmtpd::Filter filter(
      {std::bind_front(&DaemonScanner::settings, &daemon), std::bind_front(&DaemonScanner::scan, &daemon)},
      write_output);
  for (auto input = read_input(); !input.empty(); input = read_input()) filter.receive(input);
  return 0;
}

}  // namespace junkd
