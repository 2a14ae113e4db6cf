#include <malloc.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <csignal>
#include <mutex>

#include "daemon/cli/commands.hpp"
#include "daemon/doors/control/door.hpp"
#include "daemon/doors/http/door.hpp"
#include "daemon/doors/milter/door.hpp"
#include "daemon/doors/spamd/door.hpp"
#include "daemon/mailboxes/training/follower.hpp"
#include "daemon/net/server.hpp"
#include "daemon/net/systemd.hpp"
#include "daemon/service/log.hpp"
#include "daemon/service/service.hpp"
#include "daemon/service/spool.hpp"

namespace junkd::cli {
namespace {

// Any account may connect: its credentials decide what it may do.
constexpr mode_t control_socket_mode = 0666;

// A socket from the supervisor stands in for a door's default address, but never for one that was asked for.
Settings with_inherited_addresses(Settings settings, const std::vector<InheritedSocket>& inherited) {
  const Settings defaults;
  for (const auto& [name, member] :
       {std::pair{"milter", &Settings::milter}, {"spamd", &Settings::spamd}, {"http", &Settings::http}}) {
    const auto socket = std::ranges::find(inherited, name, &InheritedSocket::name);
    if (socket != inherited.end() && settings.*member == defaults.*member) settings.*member = socket->address;
  }
  return settings;
}

class Daemon {
 public:
  Daemon(const Settings& settings, SettingsSource source, std::vector<InheritedSocket> inherited)
      : source_(std::move(source)),
        inherited_(std::move(inherited)),
        server_(std::in_place, settings),
        service_(settings, Service::Role::daemon) {
    if (settings.http || is_inherited("http")) http_.emplace(service_);
  }
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;

  // The Service answers into the server's connections, which in turn call the Service.
  ~Daemon() {
    service_.shut_down();
    server_.reset();
  }

  void run() {
    const Settings settings = *service_.settings();
    const Server::SocketAccess access{static_cast<mode_t>(std::stoul(settings.socket_mode, nullptr, 8)),
                                      settings.socket_group};
    const SpoolReader spool(service_);
    open({"milter", milter_door(service_)}, settings.milter, access);
    open({"spamd", spamd_door(service_)}, settings.spamd, access);
    if (http_) open({"http", http_->conversations()}, settings.http, access);
    open({"control", control_door(service_)}, Address{Address::Kind::local, settings.control_socket},
         {control_socket_mode});
    const MaildirFollower follower(service_);

    const Status status = service_.status();
    spdlog::info("junkd {} runs on {} with {} spam and {} ham lessons", JUNKD_VERSION,
                 settings.state.native(), status.spam_lessons, status.ham_lessons);
    if (!status.ready)
      spdlog::warn("the model is not ready, so nothing is tagged: it {}; see 'junkd train --help'",
                   status.lacks);
    if (const auto period = watchdog_period())
      server_->every(*period, [] { notify_supervisor("WATCHDOG=1"); });
    notify_supervisor("READY=1");
    server_->run([this] { reload(); },
                 [] {
                   notify_supervisor("STOPPING=1");
                   spdlog::info("stopping, once the messages in flight are done");
                 });
  }

 private:
  [[nodiscard]] bool is_inherited(std::string_view name) const {
    return std::ranges::count(inherited_, name, &InheritedSocket::name) > 0;
  }

  void open(const Server::Door& door, const std::optional<Address>& address,
            const Server::SocketAccess& access) {
    std::vector<Address> held;
    for (const InheritedSocket& socket : inherited_) {
      if (socket.name != door.name) continue;
      server_->adopt(door, socket.descriptor);
      spdlog::info("{} listens at {}", door.name, socket.address.text());
      held.push_back(socket.address);
    }
    if (!address) return;
    server_->listen(door, *address, access, held);
    if (std::ranges::count(held, *address) == 0) spdlog::info("{} listens at {}", door.name, address->text());
  }

  void reload() {
    const std::lock_guard one_at_a_time(reloading_);
    try {
      Settings settings = with_inherited_addresses(load_settings(source_), inherited_);
      const std::vector<std::string> kept = keep_startup_settings(settings, *service_.settings());
      service_.reload(settings);
      configure_log(settings);
      for (const std::string& key : kept) spdlog::warn("the new value of {} needs a restart", key);
      spdlog::info("reloaded the settings");
    } catch (const Error& error) {
      spdlog::error("keeping the old settings: {}", error.what());
    }
  }

  const SettingsSource source_;
  const std::vector<InheritedSocket> inherited_;
  std::mutex reloading_;
  std::optional<Server> server_;  // first, so that it catches the signals while the model loads
  Service service_;
  std::optional<HttpDoor> http_;
};

// glibc would raise its threshold to the largest block freed, and then keep every table that a refit
// outgrows.
void give_large_blocks_back() {
  constexpr int large_block = 2 << 20;
  ::mallopt(M_MMAP_THRESHOLD, large_block);
  ::mallopt(M_TRIM_THRESHOLD, 2 * large_block);
}

}  // namespace

int serve(const Arguments& arguments) {
  give_large_blocks_back();
  std::vector<InheritedSocket> inherited = inherited_sockets();
  const Settings settings = with_inherited_addresses(load_settings(arguments.settings), inherited);
  configure_log(settings);
  for (const std::string& name : unknown_variables()) spdlog::warn("{} is no setting, and is ignored", name);
  std::signal(SIGPIPE, SIG_IGN);
  Daemon(settings, arguments.settings, std::move(inherited)).run();
  return EX_OK;
}

}  // namespace junkd::cli
