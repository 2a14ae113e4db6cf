#include "daemon/doors/http/api.hpp"

#include <algorithm>
#include <boost/json/array.hpp>

#include "core/mail/header_block.hpp"
#include "core/mail/utf8.hpp"
#include "daemon/doors/http/parameters.hpp"
#include "daemon/doors/http/recent_mail.hpp"
#include "daemon/doors/http/responses.hpp"
#include "daemon/doors/http/threshold_forecast.hpp"
#include "daemon/service/json.hpp"
#include "daemon/service/time_text.hpp"

namespace junkd::http {
namespace {

using namespace std::chrono_literals;
namespace json = boost::json;

constexpr std::size_t max_lessons_listed = 100;

// The message that a call is about: its body, or the recent message `id`.
struct Subject {
  std::string message;
  std::string user;  // as whom it is judged
};

Subject subject_of(const Backend& backend, const Request& request) {
  const auto id = whole_number(request, "id");
  const auto user = request.parameter("user");
  if (id.has_value() != request.mail.empty()) {
    throw Error(Fault::usage, id ? "send either a message or an id, not both"
                                 : "the message is empty; send it as the request's body");
  }
  if (!id) return {request.mail, backend.service.user_for(user.value_or(""))};
  const History::Entry recent = backend.watcher.history().find(*id);
  return {std::string(recent->text.kept),
          backend.service.user_for(user.value_or(std::string(recent->text.recipient)))};
}

json::object status(const Backend& backend, const Request& /*request*/) {
  return to_json(backend.service.status());
}

json::object classify(const Backend& backend, const Request& request) {
  const auto [message, user] = subject_of(backend, request);
  return to_json(backend.service.classify(message, user));
}

json::object explain(const Backend& backend, const Request& request) {
  const auto [message, user] = subject_of(backend, request);
  json::object explanation = to_json(backend.service.explain(message, user));
  const auto [from, to, subject] = Headline::of(message);
  explanation.insert({{"user", made_valid(user)}, {"from", from}, {"to", to}, {"subject", subject}});
  return explanation;
}

void learn(const Backend& backend, const Request& request, const Respond& respond) {
  const auto label = one_of(request, "label", {"spam", "ham", "forget"});
  if (!label) throw Error(Fault::usage, "give label=spam, label=ham or label=forget");
  TeachRequest::Item item{subject_of(backend, request).message};
  if (label != "forget") item.label = label == "spam" ? Label::spam : Label::ham;
  if (!request.mail.empty() && !looks_like_mail(request.mail)) {
    throw Error(Fault::bad_data, "that is not mail: a message starts with headers, such as From:");
  }

  TeachRequest lesson{.user = request.parameter("user").value_or(""), .source = "console"};
  if (!one_of(request, "exact", {"true"})) lesson.user = backend.service.owner_of(lesson.user);
  lesson.items.push_back(std::move(item));
  backend.service.teach(std::move(lesson), [respond](const TeachReport& report) {
    respond(report.failure ? error_response(*report.failure) : json_response(to_json(report)));
  });
}

json::object activity(const Backend& backend, const Request& request) {
  const std::string span = one_of(request, "span", {"hour", "day", "week"}).value_or("hour");
  const std::chrono::minutes whole = span == "hour" ? 1h : span == "day" ? 24h : Activity::timeline_span;
  const std::chrono::minutes length = span == "hour" ? 1min : span == "day" ? 30min : 3h;
  json::array periods;
  for (const auto& [start, verdicts] :
       backend.watcher.activity().timeline(length, static_cast<int>(whole / length), time_now())) {
    json::object period = {{"start", time_text(start)}};
    for (std::size_t i = 0; i < verdicts.size(); ++i) period[verdict_names[i]] = verdicts[i];
    periods.push_back(std::move(period));
  }
  return {{"period_minutes", length.count()}, {"periods", std::move(periods)}};
}

json::object threshold(const Backend& backend, const Request& request) {
  const Status now = backend.service.status();
  return threshold_forecast(backend.service.score_record(),
                            probability(request, "threshold").value_or(now.threshold),
                            probability(request, "prior").value_or(now.prior));
}

LessonFilter filter_of(const Request& request) {
  LessonFilter filter{.user = request.parameter("user"), .batch = whole_number(request, "batch")};
  if (one_of(request, "site", {"true"})) {
    if (filter.user) throw Error(Fault::usage, "give either site or user, not both");
    filter.user = "";
  }
  if (const auto since = request.parameter("since")) filter.since = parse_time(*since, time_now());
  if (const auto until = request.parameter("until")) filter.until = parse_time(*until, time_now());
  return filter;
}

json::object lessons(const Backend& backend, const Request& request) {
  return to_json(backend.service.lessons(filter_of(request), max_lessons_listed));
}

json::object undo(const Backend& backend, const Request& request) {
  if (request.query.empty()) throw Error(Fault::usage, "say what to undo: user, site, batch, since or until");
  return to_json(backend.service.undo(filter_of(request), max_lessons_listed));
}

template <json::object (*view)(const Backend&, const Request&)>
void at_once(const Backend& backend, const Request& request, const Respond& respond) {
  respond(json_response(view(backend, request)));
}

struct Call {
  std::string_view method;
  std::string_view path;
  std::vector<std::string_view> parameters;
  void (*answer)(const Backend&, const Request&, const Respond&);
  bool may_block = false;
};

constexpr bool uses_database = true;

const Call& call_at(const std::string& path) {
  static const std::vector<Call> calls = {
      {"GET", "/api/status", {}, at_once<status>},
      {"POST", "/api/classify", {"id", "user"}, at_once<classify>},
      {"POST", "/api/explain", {"id", "user"}, at_once<explain>},
      {"POST", "/api/learn", {"label", "id", "user", "exact"}, learn, uses_database},
      {"GET", "/api/lessons", {"user", "site", "batch", "since", "until"}, at_once<lessons>, uses_database},
      {"POST", "/api/undo", {"user", "site", "batch", "since", "until"}, at_once<undo>, uses_database},
      {"GET", "/api/recent", {"view", "search", "offset"}, at_once<list_recent>},
      {"GET", "/api/message", {"id"}, at_once<show_recent>},
      {"GET", "/api/activity", {"span"}, at_once<activity>},
      {"GET", "/api/threshold", {"threshold", "prior"}, at_once<threshold>, uses_database},
  };
  const auto found = std::ranges::find(calls, path, &Call::path);
  if (found == calls.end()) throw Error(Fault::no_input, "there is nothing at " + path);
  return *found;
}

}  // namespace

std::optional<Response> screen_api_call(const Request& request) {
  const Call& call = call_at(request.path);
  require_known_parameters(request, call.parameters);
  return wrong_method(request, call.method);
}

bool api_call_may_block(const Request& request) { return call_at(request.path).may_block; }

void answer_api_call(const Backend& backend, const Request& request, const Respond& respond) {
  call_at(request.path).answer(backend, request, respond);
}

}  // namespace junkd::http
