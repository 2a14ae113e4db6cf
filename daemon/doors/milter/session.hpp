#pragma once

#include <memory>
#include <optional>
#include <string>

#include "daemon/doors/milter/transaction.hpp"
#include "daemon/net/conversation.hpp"

namespace junkd::milter {

// The filter's side of one milter connection, versions 2 to 6, with any number of messages.
// receive() throws Error when the client breaks the protocol.
class Session final : public Conversation {
 public:
  explicit Session(Scanner scanner) : scanner_(std::move(scanner)) {}

  Next receive(std::string_view input, std::string& reply) override;
  void work(const std::function<void()>& done) override;
  [[nodiscard]] bool busy() const override { return transaction_ || packets_.bytes_held() != 0; }
  [[nodiscard]] bool peer_may_be_receiving() const override;
  [[nodiscard]] std::size_t bytes_held() const override;

 private:
  Next handle(Packet packet, std::string& reply);
  void read_macros(std::string_view data);
  Transaction& transaction();
  void finish_message(std::string& reply);
  void forget_message();

  Scanner scanner_;
  PacketReader packets_;
  std::optional<Capabilities> capabilities_;
  Client client_ = Client::usual;
  std::unique_ptr<Transaction> transaction_;

  // Macros come before their command, so these two outlast the start of a transaction.
  std::string queue_id_;
  bool authenticated_ = false;

  bool may_scan_inline_ = true;
  std::string unread_;        // what came after the message that work() is busy with
  std::string worked_reply_;  // and the answer to that message
};

}  // namespace junkd::milter
