#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "daemon/doors/opensmtpd/mail_in_transit.hpp"

namespace junkd::opensmtpd {

// The filter's side of OpenSMTPD's line protocol (smtpd-filters(7)), versions 0.6 and later, for any number
// of interleaved SMTP sessions. It must never end, so it passes over lines that it does not understand.
class Filter {
 public:
  using Output = std::function<void(std::string_view)>;

  // `output` gets whole lines.
  Filter(Scanner scanner, Output output) : scanner_(std::move(scanner)), output_(std::move(output)) {}

  // Takes all of `input`, which may be split anywhere, and answers all that it can.
  void receive(std::string_view input);

 private:
  struct Session {
    bool authenticated = false;
    MailInTransit mail;
  };

  void handle(std::string_view line);
  void handle_report(std::string_view version, std::string_view event, std::string_view id,
                     std::string_view details);
  void handle_data(Session& session, std::string_view address, std::string_view line, bool old_smtpd);
  void send_data(std::string_view address, std::string_view line, bool old_smtpd);
  Session& session(std::string_view id);
  void forget_mail(Session& session);
  void send(std::initializer_list<std::string_view> pieces);
  void flush();

  Scanner scanner_;
  Output output_;
  std::map<std::string, Session, std::less<>> sessions_;
  std::size_t bytes_held_ = 0;  // by all sessions
  std::string partial_line_;
  std::string unsent_;
};

}  // namespace junkd::opensmtpd
