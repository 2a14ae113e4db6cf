#include "daemon/doors/control/client.hpp"

#include <unistd.h>

#include <future>
#include <thread>

#include "daemon/doors/control/daemon_link.hpp"
#include "daemon/doors/control/dispatch.hpp"
#include "daemon/doors/control/protocol.hpp"

namespace junkd {
namespace {

using namespace std::chrono_literals;
using control::Operation;

constexpr auto scan_patience = 10s;
constexpr auto feedback_patience = 7s;  // leaves time to spool it before Dovecot gives up after 10
constexpr auto bulk_patience = 1h;
constexpr auto handover_patience = 3s;  // for a daemon that holds the state while it starts or stops

}  // namespace

struct Client::Link {
  explicit Link(const Settings& settings) : daemon(settings.control_socket) {}

  template <typename Result>
  Result call(Operation operation, const auto& arguments, std::chrono::seconds patience) {
    const std::string request = control::frame(control::version, operation, arguments);
    const std::string reply = service ? ask_own_service(request) : daemon.ask(request, patience);
    codec::Decoder decoder(reply);
    const auto fault = decoder.next<std::uint8_t>();
    if (fault != 0) throw Error(static_cast<Fault>(fault), decoder.next<std::string>());
    return decoder.next<Result>();
  }

  [[nodiscard]] std::string ask_own_service(std::string_view request) {
    const auto reply = std::make_shared<std::promise<std::string>>();
    control::dispatch(*service, ::geteuid(), request.substr(control::length_size),
                      [reply](std::string frame) { reply->set_value(std::move(frame)); });
    return reply->get_future().get().erase(0, control::length_size);
  }

  DaemonLink daemon;
  std::optional<Service> service;
};

Client::Client(const Settings& settings, std::optional<Service::Role> role)
    : link_(std::make_unique<Link>(settings)) {
  const auto deadline = std::chrono::steady_clock::now() + handover_patience;
  while (!link_->daemon.connect()) {
    if (!role) throw no_daemon(settings.control_socket);
    try {
      link_->service.emplace(settings, *role);
      return;
    } catch (const Error& error) {
      if (error.fault() != Fault::try_again) throw;
      if (std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(20ms);
      } else if (!link_->daemon.connect()) {
        throw;
      }
    }
  }
}

Client::~Client() = default;

bool Client::through_daemon() const { return !link_->service; }

Judgement Client::scan(std::string_view message, const Envelope& envelope) {
  const control::ScanRequest request{std::string(message), std::string(envelope.door), envelope.queue_id,
                                     envelope.recipient};
  return link_->call<Judgement>(Operation::scan, request, scan_patience);
}

Judgement Client::classify(std::string_view message, std::string_view user) {
  return link_->call<Judgement>(
      Operation::classify, control::JudgeRequest{std::string(message), std::string(user)}, scan_patience);
}

Explanation Client::explain(std::string_view message, std::string_view user) {
  return link_->call<Explanation>(
      Operation::explain, control::JudgeRequest{std::string(message), std::string(user)}, scan_patience);
}

TeachReport Client::teach(const TeachRequest& request) {
  const bool single = !request.training && request.items.size() == 1;
  auto [items, batch, suspects, expired] =
      link_->call<control::Taught>(Operation::teach, request, single ? feedback_patience : bulk_patience);
  return {.items = std::move(items), .batch = batch, .suspects = std::move(suspects), .expired = expired};
}

Status Client::status() { return link_->call<Status>(Operation::status, control::Nothing{}, scan_patience); }

LessonListing Client::lessons(const LessonFilter& filter, std::size_t limit) {
  return link_->call<LessonListing>(Operation::lessons, control::ListRequest{filter, limit}, bulk_patience);
}

LessonListing Client::undo(const LessonFilter& filter, std::size_t limit) {
  return link_->call<LessonListing>(Operation::undo, control::ListRequest{filter, limit}, bulk_patience);
}

std::string Client::mailbox_notes(std::int64_t place) {
  return link_->call<std::string>(Operation::mailbox_notes, place, bulk_patience);
}

void Client::keep(const std::vector<MailboxNotes>& notes) {
  link_->call<control::Nothing>(Operation::keep_notes, notes, bulk_patience);
}

CheckReport Client::check() {
  return link_->call<CheckReport>(Operation::check, control::Nothing{}, bulk_patience);
}

void Client::restore() {
  link_->call<control::Nothing>(Operation::restore, control::Nothing{}, bulk_patience);
}

Settings Client::settings() {
  return settings_from_description(
      link_->call<std::string>(Operation::settings, control::Nothing{}, scan_patience));
}

}  // namespace junkd
