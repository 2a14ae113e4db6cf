#include "daemon/doors/http/door.hpp"

#include <spdlog/spdlog.h>

#include <boost/json/object.hpp>
#include <mutex>

#include "daemon/doors/http/access.hpp"
#include "daemon/doors/http/api.hpp"
#include "daemon/doors/http/page_files.hpp"
#include "daemon/doors/http/prometheus.hpp"
#include "daemon/doors/http/protocol.hpp"
#include "daemon/doors/http/responses.hpp"
#include "daemon/doors/http/token.hpp"
#include "daemon/service/health.hpp"

namespace junkd {

using namespace http;

namespace {

Response health(const Service& service) {
  const Status status = service.status();
  const std::string problem = health_problem(service.classify(health_probe, ""), status);
  if (problem.empty()) return json_response({{"healthy", true}, {"ready", status.ready}});
  return json_response({{"healthy", false}, {"error", problem}}, Code::unavailable);
}

std::optional<Response> page_file(std::string_view path) {
  const std::string_view wanted = path == "/" ? "/index.html" : path;
  for (const PageFile& file : page_files()) {
    if (wanted.starts_with('/') && wanted.substr(1) == file.name) {
      return Response{Code::ok, file.content_type, std::string(file.text)};
    }
  }
  return std::nullopt;
}

// The page is its own sign-in form, so it is the body of its own refusal.
Response ask_for_token(std::optional<Response> page) {
  Response response = page ? std::move(*page)
                           : error_response(Code::unauthorized,
                                            "send the token as 'Authorization: Bearer TOKEN'; "
                                            "`junkd console` prints it in the sign-in link");
  response.code = Code::unauthorized;
  response.headers.emplace_back("WWW-Authenticate", "Bearer realm=\"junkd\"");
  return response;
}

bool is_for_monitoring(const Request& request) {
  return request.path == "/healthz" || request.path == "/metrics";
}

}  // namespace

class HttpDoor::Console final : public Site {
 public:
  explicit Console(Service& service)
      : service_(service), watcher_(service), state_(service.settings()->state) {
    service.observe(watcher_);
    try {
      token();
    } catch (const Error& failure) {
      spdlog::warn("the console is shut: {}", failure.what());
    }
  }

  std::optional<Response> screen(const Request& request) override {
    // Probes and scrapers call by whatever name their network gives this host.
    if (is_for_monitoring(request)) return wrong_method(request, "GET");

    require_same_site(request, *service_.settings());
    auto file = page_file(request.path);
    const bool draws_sign_in_form = file && !file->content_type.starts_with("text/html");
    if (!draws_sign_in_form && !carries_token(request, token())) return ask_for_token(std::move(file));
    return file ? wrong_method(request, "GET").value_or(std::move(*file)) : screen_api_call(request);
  }

  [[nodiscard]] bool may_block(const Request& request) const override {
    return !is_for_monitoring(request) && api_call_may_block(request);
  }

  void answer(const Request& request, const Respond& respond) override {
    if (!is_for_monitoring(request)) return answer_api_call({service_, watcher_}, request, respond);
    if (request.path == "/healthz") return respond(health(service_));
    respond({Code::ok, "text/plain; version=0.0.4; charset=utf-8",
             prometheus_text(watcher_.activity().totals(), service_.status())});
  }

 private:
  std::string token() {
    const std::scoped_lock lock(token_mutex_);
    if (token_.empty()) token_ = ensure_token(state_);
    return token_;
  }

  Service& service_;
  Watcher watcher_;
  std::filesystem::path state_;
  std::mutex token_mutex_;
  std::string token_;
};

HttpDoor::HttpDoor(Service& service) : console_(std::make_unique<Console>(service)) {}
HttpDoor::~HttpDoor() = default;

ConversationFactory HttpDoor::conversations() {
  return [&site = *console_](const Peer& /*peer*/) { return converse(site); };
}

}  // namespace junkd
