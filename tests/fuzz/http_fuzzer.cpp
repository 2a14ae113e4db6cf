// Any bytes as a client's side of an HTTP connection, in pieces whose size the first byte picks.

#include <cstdint>
#include <cstdlib>

#include "daemon/doors/http/access.hpp"
#include "daemon/doors/http/api.hpp"
#include "daemon/doors/http/history.hpp"
#include "daemon/doors/http/parameters.hpp"
#include "daemon/doors/http/protocol.hpp"
#include "daemon/doors/http/responses.hpp"
#include "daemon/service/time_text.hpp"
#include "tests/daemon/doors/http/dialogue.hpp"

namespace junkd::http {
namespace {

// Reads all that the console reads of a request, with no model behind it.
class ReadingSite final : public Site {
 public:
  std::optional<Response> screen(const Request& request) override {
    require_same_site(request, settings_);
    if (!carries_token(request, "token")) return error_response(Code::unauthorized, request.authorization);
    return screen_api_call(request);
  }

  void answer(const Request& request, const Respond& respond) override {
    whole_number(request, "id");
    probability(request, "prior");
    if (const auto since = request.parameter("since")) parse_time(*since, Time());
    respond({Code::ok, "text/plain", Headline::of(request.mail).subject});
  }

 private:
  Settings settings_{.http_hosts = {"spam.example.org"}};
};

}  // namespace
}  // namespace junkd::http

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace junkd::http;
  if (size == 0) return 0;
  ReadingSite site;
  const std::string_view input(reinterpret_cast<const char*>(data) + 1, size - 1);
  const Dialogue dialogue = talk(*converse(site), input, std::size_t{data[0]} + 1);
  if (!dialogue.replies.empty() && !dialogue.replies.starts_with("HTTP/1.")) std::abort();
  if (dialogue.closed && dialogue.replies.empty()) std::abort();
  return 0;
}
