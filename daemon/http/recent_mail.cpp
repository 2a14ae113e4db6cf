#include "daemon/http/recent_mail.hpp"

#include <algorithm>
#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <iterator>
#include <span>
#include <sstream>

#include "daemon/http/parameters.hpp"
#include "daemon/http/text.hpp"
#include "daemon/service/json.hpp"
#include "daemon/service/time_text.hpp"

namespace junkd::http {
namespace {

constexpr std::size_t page_size = 50;
constexpr std::size_t max_search_bytes = 200;
constexpr std::size_t max_source_bytes = std::size_t{32} << 10;

// Mail of which the model is surer than this, either way, has little left to teach.
constexpr double sure_posterior = 0.99;

struct Row {
  History::Entry message;
  Judgement now;
  std::optional<FeedbackMarks::Mark> mark;
};

bool still_stands(const Service& service, std::int64_t batch) {
  try {
    return service.lessons({.batch = batch}, 1).total_batches > 0;
  } catch (const Error&) {
    return true;  // recent mail is most wanted when something is wrong
  }
}

Row look_at(const Backend& backend, const History::Entry& message) {
  Row row{message, backend.service.classify(message->kept, message->recipient),
          backend.watcher.marks().find(message->kept)};
  if (row.now.verdict != Verdict::error) message->latest_log_odds = row.now.log_odds();
  if (row.mark && !still_stands(backend.service, row.mark->batch)) row.mark.reset();
  return row;
}

boost::json::object describe(const Row& row) {
  const RecentMessage& message = *row.message;
  boost::json::object json = {{"id", message.id},
                              {"arrived", time_text(message.arrived)},
                              {"door", message.door},
                              {"queue_id", message.queue_id},
                              {"recipient", message.recipient},
                              {"from", message.headline().from},
                              {"to", message.headline().to},
                              {"subject", message.headline().subject},
                              {"taught", nullptr}};
  json["on_arrival"] = to_json(message.judgement);
  json["now"] = to_json(row.now);
  if (row.mark) {
    json["taught"] = {
        {"label", name_of(row.mark->label)}, {"user", row.mark->user}, {"batch", row.mark->batch}};
  }
  return json;
}

void keep_matches(std::vector<History::Entry>& messages, const std::string& search) {
  if (search.size() > max_search_bytes) {
    throw Error(Fault::usage, "search is over " + std::to_string(max_search_bytes) + " bytes");
  }
  std::istringstream text(folded(search));
  const std::vector<std::string> words(std::istream_iterator<std::string>(text), {});
  std::erase_if(messages, [&](const auto& message) { return !message->mentions(words); });
}

// A lesson moves the model most where the odds are nearest to even.
void keep_unsure(std::vector<History::Entry>& messages) {
  std::multimap<double, History::Entry> by_certainty;
  for (auto& message : messages) {
    const double certainty = std::abs(message->latest_log_odds);
    if (message->judgement.verdict != Verdict::error && certainty < logit(sure_posterior)) {
      by_certainty.emplace(certainty, std::move(message));
    }
  }
  messages.clear();
  for (auto& [certainty, message] : by_certainty) messages.push_back(std::move(message));
}

}  // namespace

boost::json::object list_recent(const Backend& backend, const Request& request) {
  const std::string view = one_of(request, "view", {"all", "unsure", "spam", "ham"}).value_or("all");
  std::vector<History::Entry> messages = backend.watcher.history().newest_first();
  const std::size_t held = messages.size();
  keep_matches(messages, request.parameter("search").value_or(""));
  if (view == "unsure") {
    keep_unsure(messages);
  } else if (view != "all") {
    std::erase_if(messages, [&](const auto& message) { return name_of(message->judgement.verdict) != view; });
  }

  const auto offset = std::min<std::size_t>(whole_number(request, "offset").value_or(0), messages.size());
  std::vector<Row> rows;
  for (const auto& message :
       std::span(messages).subspan(offset, std::min(page_size, messages.size() - offset))) {
    rows.push_back(look_at(backend, message));
  }
  if (view == "unsure") {
    std::ranges::sort(rows, {}, [](const Row& row) {
      return std::tuple(row.mark.has_value(), std::abs(row.now.log_odds()), -row.message->id);
    });
  }

  boost::json::array listed;
  for (const Row& row : rows) listed.emplace_back(describe(row));
  return {{"held", held},
          {"capacity", backend.service.settings()->history_messages},
          {"matching", messages.size()},
          {"page_size", page_size},
          {"messages", std::move(listed)}};
}

boost::json::object show_recent(const Backend& backend, const Request& request) {
  const auto id = whole_number(request, "id");
  if (!id) throw Error(Fault::usage, "give the id of a recent message");
  const History::Entry message = backend.watcher.history().find(*id);
  boost::json::object json = describe(look_at(backend, message));
  json["source"] = std::string_view(message->kept).substr(0, max_source_bytes);
  return json;
}

}  // namespace junkd::http
