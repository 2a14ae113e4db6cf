#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "daemon/mailboxes/stores/imap_address.hpp"
#include "daemon/mailboxes/stores/imap_response.hpp"

namespace junkd::imap {

struct Account {
  Address address;
  std::string password;
  std::filesystem::path ca_file;  // empty for the system's authorities
};

// A session that has logged in. libcurl connects, checks the certificate and the host's name, and logs in.
// The commands are junkd's own, since libcurl's way to fetch a message sets its \Seen flag.
class Connection {
 public:
  // Is given each untagged response, and says whether it brought something that was asked for.
  using Handler = std::function<bool(Response&)>;

  // Throws Error.
  explicit Connection(const Account& account);
  ~Connection();

  // Nothing if the server obeyed, or else its reason. Throws BrokenOff if the connection is lost, and Error
  // if the server talks nonsense or keeps junkd waiting. After any exception it is of no more use.
  std::optional<std::string> run(std::string_view command, const Handler& handle);

 private:
  void send(std::string_view bytes);
  Response next_response();
  void wait_for(short event) const;
  [[noreturn]] void lost() const;

  std::string server_;
  std::string detail_;  // libcurl writes here
  std::unique_ptr<void, void (*)(void*)> curl_;
  int socket_ = -1;
  std::size_t commands_ = 0;
  std::chrono::steady_clock::time_point deadline_;
  std::string buffer_;
  std::string_view unread_;  // of that
  ResponseReader reader_;
  std::string farewell_;
};

}  // namespace junkd::imap
