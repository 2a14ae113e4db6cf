#include "daemon/service/json.hpp"

#include <boost/json/array.hpp>
#include <boost/json/value.hpp>

#include "daemon/service/time_text.hpp"

namespace junkd {
namespace {

namespace json = boost::json;

json::array to_json(const std::vector<Clue>& clues) {
  json::array list;
  for (const Clue& clue : clues) {
    list.push_back(json::object{{"token", clue.token},
                                {"field", field_names[static_cast<std::size_t>(clue.field)]},
                                {"weight", clue.weight}});
  }
  return list;
}

json::value text_or_null(const std::string& text) { return text.empty() ? json::value() : json::value(text); }

}  // namespace

json::object to_json(const Judgement& judgement) {
  json::object object{
      {"verdict", name_of(judgement.verdict)},      {"posterior", judgement.posterior()},
      {"log_odds", judgement.log_odds()},           {"prior", sigmoid(judgement.prior_log_odds)},
      {"prior_log_odds", judgement.prior_log_odds}, {"log_likelihood_ratio", judgement.log_likelihood_ratio}};
  if (!judgement.reason.empty()) object["reason"] = judgement.reason;
  return object;
}

json::object to_json(const Explanation& explanation) {
  json::object fields;
  for (std::size_t field = 0; field < field_count; ++field)
    fields[field_names[field]] = explanation.by_field[field];
  if (explanation.by_correction != 0) fields["correction"] = explanation.by_correction;
  json::object object = to_json(explanation.judgement);
  object["fields"] = std::move(fields);
  object["for_spam"] = to_json(explanation.for_spam);
  object["for_ham"] = to_json(explanation.for_ham);
  return object;
}

json::object to_json(const TeachReport::Item& item) {
  return {
      {"outcome", name_of(item.outcome)}, {"before", to_json(item.before)}, {"after", to_json(item.after)}};
}

json::object to_json(const TeachReport& report) {
  json::array items;
  for (const TeachReport::Item& item : report.items) items.push_back(to_json(item));
  return {{"batch", report.batch}, {"items", std::move(items)}};
}

json::object to_json(const LessonListing& listing) {
  json::array batches;
  for (const BatchSummary& batch : listing.batches) {
    batches.push_back(json::object{{"batch", batch.batch},
                                   {"user", batch.user},
                                   {"source", batch.source},
                                   {"taught_at", time_text(batch.taught_at)},
                                   {"training", batch.training},
                                   {"mailboxes", batch.mailboxes},
                                   {"spam", batch.spam},
                                   {"ham", batch.ham}});
  }
  json::array users;
  for (const UserSummary& user : listing.users) {
    users.push_back(json::object{{"user", user.user},
                                 {"last_taught_at", time_text(user.last_taught_at)},
                                 {"spam", user.spam},
                                 {"ham", user.ham}});
  }
  return {{"spam", listing.spam},
          {"ham", listing.ham},
          {"total_batches", listing.total_batches},
          {"batches", std::move(batches)},
          {"users", std::move(users)}};
}

json::object to_json(const Status& status) {
  json::object object{
      {"ready", status.ready},
      {"lacks", text_or_null(status.lacks)},
      {"problem", text_or_null(status.problem)},
      {"spool_problem", text_or_null(status.spool_problem)},
      {"dropped_log_lines", status.dropped_log_lines},
      {"daemon", status.daemon},
      {"refitting", status.refitting},
      {"spam_lessons", status.spam_lessons},
      {"ham_lessons", status.ham_lessons},
      {"users", status.users},
      {"users_ready_alone", status.users_ready_alone},
      {"features", status.features},
      {"database_bytes", status.database_bytes},
      {"expired_lessons", status.expired_lessons},
      {"corrections_to_spam", status.corrections_to_spam},
      {"corrections_to_ham", status.corrections_to_ham},
      {"last_feedback", text_or_null(status.last_feedback ? time_text(*status.last_feedback) : "")},
      {"prior", status.prior},
      {"threshold", status.threshold},
      {"scanned", status.scanned}};
  if (const auto& cluster = status.cluster) {
    object["cluster"] = json::object{{"connected", cluster->connected},
                                     {"outbox", cluster->outbox},
                                     {"lag", cluster->lag},
                                     {"position", cluster->position},
                                     {"seconds_since_sync", cluster->seconds_since_sync},
                                     {"problem", text_or_null(cluster->problem)}};
  }
  return object;
}

}  // namespace junkd
