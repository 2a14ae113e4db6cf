#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// An HTTP request and its response, as the parts behind the parser see them.
namespace junkd::http {

enum class Code : std::uint16_t {
  ok = 200,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  content_too_large = 413,
  headers_too_large = 431,
  internal_error = 500,
  unavailable = 503,
};

struct Request {
  std::string method;  // HEAD arrives as GET
  std::string path;
  std::map<std::string, std::string, std::less<>> query;  // decoded, valid UTF-8
  std::string host;
  std::string origin;
  std::string authorization;
  std::string mail;  // every body is a message: this is the part of it that junkd reads

  [[nodiscard]] std::optional<std::string> parameter(std::string_view name) const {
    const auto found = query.find(name);
    return found == query.end() ? std::nullopt : std::optional(found->second);
  }
};

struct Response {
  Code code = Code::ok;
  std::string_view content_type;
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
};

using Respond = std::function<void(Response)>;

// What stands behind the connections. Any thread may call it.
class Site {
 public:
  virtual ~Site() = default;

  // Sees a request before its body arrives, on a network thread. Returns the response if that is
  // known already, as for a refusal; a thrown Error is a refusal too.
  virtual std::optional<Response> screen(const Request& request) = 0;

  // Whether answer() may wait for the database.
  [[nodiscard]] virtual bool may_block(const Request& /*request*/) const { return false; }

  // Runs on a worker thread. Either throws, or calls `respond` once, now or later.
  virtual void answer(const Request& request, const Respond& respond) = 0;
};

}  // namespace junkd::http
