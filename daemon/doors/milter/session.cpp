#include "daemon/doors/milter/session.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/ascii.hpp"
#include "core/error.hpp"

namespace junkd::milter {
namespace {

constexpr std::size_t longest_queue_id = 100;

}  // namespace

Conversation::Next Session::receive(std::string_view input, std::string& reply) {
  reply += std::exchange(worked_reply_, {});
  std::string earlier = std::exchange(unread_, {});
  if (!earlier.empty()) input = earlier.append(input);

  may_scan_inline_ = true;
  while (const auto packet = packets_.next(input)) {
    const Next next = handle(*packet, reply);
    if (next == Next::work) unread_ = input;
    if (next != Next::read) return next;
  }
  return Next::read;
}

void Session::work(const std::function<void()>& done) {
  finish_message(worked_reply_);
  done();
}

// The content comes only when the SMTP client has uploaded all of it, which can take many minutes.
bool Session::peer_may_be_receiving() const {
  return capabilities_ && packets_.bytes_held() == 0 && !(transaction_ && transaction_->has_content());
}

std::size_t Session::bytes_held() const {
  return packets_.bytes_held() + unread_.size() + (transaction_ ? transaction_->bytes_held() : 0);
}

Conversation::Next Session::handle(Packet packet, std::string& reply) {
  if (!capabilities_ && packet.command != Command::negotiate) {
    throw Error(Fault::protocol, "the client did not begin by negotiating");
  }
  Reply answer = Reply::proceed;
  switch (packet.command) {
    case Command::negotiate:
      capabilities_.emplace(packet.data, reply);
      forget_message();
      break;
    case Command::macros:
      read_macros(packet.data);
      break;
    case Command::mail:
      if (transaction_) forget_message();
      transaction();
      break;
    case Command::recipient:
      transaction().add_recipient(take_string(packet.data));
      break;
    case Command::header: {
      const std::string_view name = take_string(packet.data);
      transaction().add_header(name, take_string(packet.data));
      break;
    }
    case Command::body:
      transaction().add_body(packet.data);
      if (capabilities_->include(option::skip) && !transaction_->wants_more_body()) answer = Reply::skip;
      break;
    case Command::end_of_message:
      transaction().add_body(packet.data);
      // One scan at a time on the network thread, however many messages a client sends at once.
      if (!std::exchange(may_scan_inline_, false) || transaction_->bytes_held() > largest_inline_scan) {
        return Next::work;
      }
      finish_message(reply);
      break;
    case Command::abort:
    case Command::next_client:
      forget_message();
      break;
    case Command::quit:
      return Next::close;
    case Command::connect:
    case Command::helo:
    case Command::data:
    case Command::unknown:
    case Command::end_of_headers:
      break;
    default:
      throw Error(Fault::protocol,
                  fmt::format("unknown command 0x{:02x}", static_cast<std::uint8_t>(packet.command)));
  }
  if (capabilities_->expect_reply_to(packet.command)) put(reply, answer);
  return Next::read;
}

void Session::read_macros(std::string_view data) {
  if (data.empty()) throw Error(Fault::protocol, "macros that name no command");
  if (static_cast<Command>(data[0]) == Command::mail) forget_message();
  data.remove_prefix(1);
  while (!data.empty()) {
    const std::string_view name = ascii::trim(take_string(data), "{}");
    const std::string_view value = data.empty() ? data : take_string(data);
    if (value.empty()) continue;
    if (name == "i") queue_id_ = value.substr(0, longest_queue_id);
    if (name == "daemon_name" && value.starts_with("Stalwart ")) client_ = Client::stalwart;
    if (name == "auth_authen" || name == "auth_type") authenticated_ = true;
  }
}

Transaction& Session::transaction() {
  if (!transaction_)
    transaction_ = std::make_unique<Transaction>(*capabilities_, client_, scanner_.settings());
  if (authenticated_) transaction_->mark_authenticated();
  return *transaction_;
}

// Sendmail sends no ABORT after a finished message.
void Session::finish_message(std::string& reply) {
  transaction_->finish(scanner_, queue_id_, reply);
  forget_message();
}

void Session::forget_message() {
  transaction_.reset();
  queue_id_.clear();
  authenticated_ = false;
}

}  // namespace junkd::milter
