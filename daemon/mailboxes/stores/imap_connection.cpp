#include "daemon/mailboxes/stores/imap_connection.hpp"

#include <curl/curl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include "core/ascii.hpp"
#include "daemon/mailboxes/stores/uid_fetch.hpp"
#include "storage/late_library.hpp"

#define LIBCURL(name) LATE_FUNCTION("libcurl.so.4", name, "imaps:// needs libcurl: install libcurl4")

namespace junkd::imap {
namespace {

constexpr long login_seconds = 60;
// For each thing that was asked for, so that neither a trickle nor chatter can hold junkd for ever.
constexpr std::chrono::minutes patience{10};
constexpr std::size_t buffer_size = 65'536;
constexpr std::size_t longest_reason = 300;

std::string reason_in(const Response& response) {
  return ascii::printable(response.text.substr(0, longest_reason));
}

Error login_error(CURLcode code, const Account& account, const std::string& detail) {
  const std::string& server = account.address.server;
  if (code == CURLE_PEER_FAILED_VERIFICATION) {
    return {Fault::not_permitted,
            fmt::format("the certificate of {} is not trusted ({}). Use the name that it bears; if it comes "
                        "from an authority of your own, name that with --ca-file",
                        server, detail)};
  }
  if (code == CURLE_LOGIN_DENIED) {
    const bool has_spaces = ascii::trim(account.password) != account.password;
    return {Fault::not_permitted,
            fmt::format("{} refused the login of {}: {}", server, account.address.user,
                        has_spaces ? "the password in the file begins or ends with a space"
                                   : "check the name and the password; some providers want an app password")};
  }
  return {code == CURLE_SSL_CACERT_BADFILE ? Fault::config : Fault::unavailable,
          fmt::format("cannot log in to {}: {}", server, detail)};
}

}  // namespace

Connection::Connection(const Account& account)
    : server_(account.address.server),
      detail_(CURL_ERROR_SIZE, '\0'),
      curl_(LIBCURL(curl_easy_init)(), LIBCURL(curl_easy_cleanup)),
      buffer_(buffer_size, '\0') {
  const auto check = [&](CURLcode code) {
    if (code == CURLE_OK) return;
    const char* detail = detail_[0] != '\0' ? detail_.c_str() : LIBCURL(curl_easy_strerror)(code);
    throw login_error(code, account, ascii::printable(detail));
  };
  const auto set = [&](CURLoption option, auto value) {
    check(LIBCURL(curl_easy_setopt)(curl_.get(), option, value));
  };
  set(CURLOPT_ERRORBUFFER, detail_.data());
  set(CURLOPT_URL, ("imaps://" + server_).c_str());
  set(CURLOPT_PROXY, "");  // one in the environment is meant for the web
  set(CURLOPT_USERNAME, account.address.user.c_str());
  set(CURLOPT_PASSWORD, account.password.c_str());
  // libcurl would prefer Kerberos or a digest, which servers offer also for users who cannot use them.
  set(CURLOPT_LOGIN_OPTIONS, "AUTH=PLAIN;AUTH=LOGIN");
  set(CURLOPT_CONNECT_ONLY, 1L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TIMEOUT, login_seconds);
  if (!account.ca_file.empty()) {
    set(CURLOPT_CAINFO, account.ca_file.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  check(LIBCURL(curl_easy_perform)(curl_.get()));
  check(LIBCURL(curl_easy_getinfo)(curl_.get(), CURLINFO_ACTIVESOCKET, &socket_));
}

// libcurl logs out, and would wait for the answer behind whatever the server has still to say.
Connection::~Connection() { ::shutdown(socket_, SHUT_RD); }

std::optional<std::string> Connection::run(std::string_view command, const Handler& handle) {
  const std::string tag = fmt::format("j{}", ++commands_);
  deadline_ = std::chrono::steady_clock::now() + patience;
  send(fmt::format("{} {}\r\n", tag, command));
  for (;;) {
    Response response = next_response();
    if (response.tag == tag) return response.kind == "ok" ? std::nullopt : std::optional(reason_in(response));
    if (response.kind == "bye") farewell_ = reason_in(response);
    if (handle(response)) deadline_ = std::chrono::steady_clock::now() + patience;
  }
}

void Connection::send(std::string_view bytes) {
  while (!bytes.empty()) {
    wait_for(POLLOUT);
    std::size_t sent = 0;
    const CURLcode code = LIBCURL(curl_easy_send)(curl_.get(), bytes.data(), bytes.size(), &sent);
    if (code != CURLE_OK && code != CURLE_AGAIN) lost();
    bytes.remove_prefix(sent);
  }
}

Response Connection::next_response() {
  for (;;) {
    if (auto response = reader_.take(unread_)) return std::move(*response);
    std::size_t got = 0;
    const CURLcode code = LIBCURL(curl_easy_recv)(curl_.get(), buffer_.data(), buffer_.size(), &got);
    if (code != CURLE_AGAIN && (code != CURLE_OK || got == 0)) lost();
    unread_ = std::string_view(buffer_).substr(0, got);
    wait_for(got == 0 ? POLLIN : 0);
  }
}

// Without an event it only looks at the time.
void Connection::wait_for(short event) const {
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(deadline_ - std::chrono::steady_clock::now());
  if (left.count() <= 0) {
    throw Error(Fault::unavailable,
                fmt::format("{} has not answered within {} minutes", server_, patience.count()));
  }
  pollfd watched{socket_, event, 0};
  if (event != 0) ::poll(&watched, 1, static_cast<int>(left.count()));
}

void Connection::lost() const {
  throw BrokenOff(
      fmt::format("the connection to {} was lost{}{}", server_, farewell_.empty() ? "" : ": ", farewell_));
}

}  // namespace junkd::imap
