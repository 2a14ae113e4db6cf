#include "daemon/doors/http/recent_mail.hpp"

#include <algorithm>
#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <iterator>
#include <span>
#include <sstream>

#include "daemon/doors/http/parameters.hpp"
#include "daemon/doors/http/text.hpp"
#include "daemon/service/json.hpp"
#include "daemon/service/time_text.hpp"

namespace junkd::http {
namespace {

constexpr std::size_t page_size = 50;
constexpr std::size_t max_search_bytes = 200;
constexpr std::size_t max_source_bytes = std::size_t{32} << 10;

// Mail of which the model is surer than this, either way, has little left to teach.
constexpr double sure_posterior = 0.99;

// A lesson is dated when it is given, and marked when it has been learnt.
constexpr std::chrono::hours longest_wait_to_learn{1};

struct Row {
  History::Entry message;
  Judgement now;
  std::optional<FeedbackMarks::Mark> mark;
};

void drop_undone_marks(const Service& service, std::vector<Row>& rows) {
  Time oldest = Time::max();
  for (const Row& row : rows) oldest = row.mark ? std::min(oldest, row.mark->noted) : oldest;
  if (oldest == Time::max()) return;

  std::vector<BatchSummary> standing;
  try {
    standing = service.lessons({.since = oldest - longest_wait_to_learn}, SIZE_MAX).batches;
  } catch (const Error&) {
    return;  // recent mail is most wanted when something is wrong
  }
  for (Row& row : rows) {
    if (row.mark && std::ranges::find(standing, row.mark->batch, &BatchSummary::batch) == standing.end()) {
      row.mark.reset();
    }
  }
}

std::vector<Row> look_at(const Backend& backend, std::span<const History::Entry> messages) {
  std::vector<Row> rows;
  for (const auto& message : messages) {
    const Judgement now =
        backend.service.classify(message->text.kept, backend.service.user_for(message->text.recipient));
    if (now.verdict != Verdict::error) message->latest_log_odds = now.log_odds();
    rows.push_back({message, now, backend.watcher.marks().find(message->text.kept)});
  }
  drop_undone_marks(backend.service, rows);
  return rows;
}

boost::json::object describe(const Row& row) {
  const RecentMessage& message = *row.message;
  boost::json::object json = {{"id", message.id},
                              {"arrived", time_text(message.arrived)},
                              {"door", message.text.door},
                              {"queue_id", message.text.queue_id},
                              {"recipient", message.text.recipient},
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
  auto rows =
      look_at(backend, std::span(messages).subspan(offset, std::min(page_size, messages.size() - offset)));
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
  boost::json::object json = describe(look_at(backend, {&message, 1}).front());
  json["source"] = message->text.kept.substr(0, max_source_bytes);
  return json;
}

}  // namespace junkd::http
