#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/mail/message_buffer.hpp"
#include "core/mail/report_wrapper.hpp"
#include "daemon/doors/spamd/request.hpp"
#include "daemon/doors/tagging/scanner.hpp"
#include "daemon/net/conversation.hpp"

namespace junkd::spamd {

// What this protocol needs of the Service.
struct Backend : Scanner {
  std::function<Explanation(std::string_view message, std::string_view user)> explain;
  std::function<void(TeachRequest, std::function<void(TeachReport)>)> teach;
};

// The server's side of one spamd connection: one request, one reply. A bad request gets an error reply.
class Session final : public Conversation {
 public:
  Session(Backend backend, Peer peer) : backend_(std::move(backend)), peer_(std::move(peer)) {}

  Next receive(std::string_view input, std::string& reply) override;
  Next end_of_input(std::string& reply) override;
  void work(const std::function<void()>& done) override;
  [[nodiscard]] bool work_may_block() const override { return request_ && request_->verb == Verb::tell; }
  [[nodiscard]] bool busy() const override { return reader_.has_begun(); }
  [[nodiscard]] std::size_t bytes_held() const override;

 private:
  Next advance(std::string_view input);
  Next read_content(std::string_view input);
  void keep(std::string_view bytes);
  void unpack();
  std::string scan();
  void tell(const std::function<void()>& done);
  void fail(const Error& error);
  void drop_message();

  Backend backend_;
  Peer peer_;
  RequestReader reader_;
  std::optional<Request> request_;
  std::size_t received_ = 0;
  bool ends_with_line_end_ = false;
  std::string compressed_;
  MessageBuffer message_;
  LessonBuffer lesson_;   // in its place for TELL
  std::string original_;  // as much of the message as the reply gives back
  bool original_is_complete_ = false;
  std::optional<std::string> answer_;
};

}  // namespace junkd::spamd
