#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/mail/message_buffer.hpp"
#include "daemon/doors/milter/capabilities.hpp"
#include "daemon/doors/tagging/scanner.hpp"
#include "daemon/doors/tagging/tags.hpp"

namespace junkd::milter {

// After the headers, Stalwart sends the whole message as the body. Only the mail server's own word tells it
// from the others: going by what a body looks like would let any sender choose what is read.
enum class Client : std::uint8_t { usual, stalwart };

// One message, from MAIL to the verdict. It keeps the settings that it began with.
class Transaction {
 public:
  Transaction(const Capabilities& capabilities, Client client, std::shared_ptr<const Settings> settings);

  void add_recipient(std::string_view address);
  void add_header(std::string_view name, std::string_view value);
  void add_body(std::string_view bytes);

  // Forged headers are still removed, but the message is neither kept nor scored, unless the settings say so.
  void mark_authenticated() { exempt_ = !settings_->scan_authenticated; }

  // Judges the message and appends the edits and the verdict.
  void finish(const Scanner& scanner, const std::string& queue_id, std::string& reply);

  [[nodiscard]] bool has_content() const { return has_content_; }
  [[nodiscard]] bool wants_more_body() const { return !exempt_ && !message_.full(); }
  [[nodiscard]] std::size_t bytes_held() const {
    return message_.bytes_held() + (subject_ ? subject_->size() : 0);
  }

 private:
  [[nodiscard]] bool is_whole_message(std::string_view first_chunk) const;
  void remove_forged_headers(std::string& reply) const;
  void write_tags(const Tags& tags, std::string& reply) const;

  Capabilities capabilities_;
  Client client_;
  std::shared_ptr<const Settings> settings_;
  std::vector<std::string_view> own_headers_;
  std::vector<std::uint32_t> forged_;  // how many of each
  MessageBuffer message_;
  std::string line_;
  SoleRecipient recipient_;
  std::optional<std::string> subject_;
  std::string first_name_;  // the start of the first header
  std::string first_value_;
  bool exempt_ = false;
  bool has_content_ = false;
  bool in_body_ = false;
};

}  // namespace junkd::milter
