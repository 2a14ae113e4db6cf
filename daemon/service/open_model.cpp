#include "daemon/service/open_model.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "daemon/service/listings.hpp"
#include "storage/records.hpp"

namespace junkd {
namespace {

constexpr std::size_t shrinking_step = 1000;  // lessons in one transaction
// About a thousand messages, and a twentieth of a second.
constexpr std::size_t features_refitted_in_a_moment = 1'000'000;

// Without those of users who mostly mislabel, which are no mistakes of junkd's.
LessonCounts credible_corrections(const Ledger& ledger) {
  LessonCounts corrections = ledger.book().sums().overturned;
  for (const auto& [user, shelf] : ledger.book().shelves()) {
    const auto found = ledger.fit().track_records.find(LessonKey{user}.voice());
    if (found == ledger.fit().track_records.end() || !found->second.mostly_mislabels()) continue;
    for (const Label label : both_labels)
      corrections[label] -=
          std::ranges::count(shelf[label], true, [](const Lesson* one) { return one->teaching.overturned; });
  }
  return corrections;
}

}  // namespace

OpenModel::OpenModel(const std::filesystem::path& file, Store::Access access, const LiveState& live)
    : file_(file), live_(live), store_(file, access) {
  for (const Lesson& lesson : ledger_->book().all()) note_feedback(lesson.teaching);
}

void OpenModel::note_feedback(const Teaching& teaching) {
  if (!teaching.training)
    last_feedback_ = std::max(last_feedback_.value_or(Time{}), std::min(teaching.at, time_now()));
}

FitRules OpenModel::fit_rules() const { return fit_rules_for(*live_.view()->settings); }

void OpenModel::transact(const std::function<void()>& changes) {
  const auto settings = live_.view()->settings;
  const TrafficPrior traffic = live_.traffic();
  learner_.set_rules(policy_for(*settings, traffic), size_limits_for(*settings));
  try {
    store_.begin();
    changes();
    shrinking_ = learner_.shrink(shrinking_step, time_now());
    if (traffic != saved_traffic_) store_.save(traffic);
    store_.commit(needs_refit());
  } catch (...) {
    store_.roll_back();
    learner_.roll_back();
    throw;
  }
  expired_ += learner_.expired();
  learner_.commit();
  saved_traffic_ = traffic;
  applied_settings_ = settings;
}

LessonKey OpenModel::key_for(const std::string& user, const Reading& reading) const {
  const auto is_known = [&](const MessageId& id) { return ledger_->book().find({user, id}) != nullptr; };
  const bool by_former = reading.former_id && is_known(*reading.former_id) && !is_known(reading.id);
  return {user, by_former ? *reading.former_id : reading.id};
}

// A restore, or joining a cluster, may have brought another seed since the messages were read.
void OpenModel::read_with_own_seed(TeachJob& job) const {
  if (const std::uint64_t seed = store_.hash_seed(); seed != job.hash_seed)
    job.read(reader_for(*live_.view()->settings, seed), seed);
}

void OpenModel::preview(TeachJob& job) const {
  read_with_own_seed(job);
  for (std::size_t i = 0; i < job.readings.size(); ++i) {
    const LessonKey key = key_for(job.request.user, job.readings[i]);
    const LessonOutcome outcome = learner_.foresee(key, job.teaching(i, Time::max()));
    job.report.items.push_back({.outcome = outcome, .message = key.message});
  }
}

void OpenModel::keep(const std::vector<MailboxNotes>& notes) {
  for (const auto& [place, content] : notes) store_.save_mailbox_notes(place, content, time_now());
}

void OpenModel::teach(TeachJob& job) {
  read_with_own_seed(job);
  const TeachRequest& request = job.request;
  TeachReport& report = job.report;
  const Time now = time_now();
  const std::int64_t new_batch = learner_.next_moment(now).time_since_epoch().count();
  const std::size_t expired_before = learner_.expired();
  report.batch = request.batch != 0 ? request.batch : new_batch;
  for (std::size_t i = 0; i < job.readings.size(); ++i) {
    const Reading& reading = job.readings[i];
    const Time at = request.given_at ? std::min(*request.given_at, now) : learner_.next_moment(now);
    const LessonKey key = key_for(request.user, reading);
    // While a cluster was half upgraded, its hosts may have filed the message twice.
    if (reading.former_id && *reading.former_id != key.message)
      learner_.forget({key.user, *reading.former_id}, at);
    TeachReport::Item& item = report.items.emplace_back(TeachReport::Item{.message = key.message});
    if (!request.training) item.before = learner_.judge(*reading.features, key.user);
    if (request.items[i].label) {
      const Teaching teaching = job.teaching(i, at);
      note_feedback(teaching);
      item.outcome = learner_.teach(key, teaching, reading.features);
    } else {
      item.outcome = learner_.forget(key, at);
    }
  }
  report.expired = learner_.expired() - expired_before;
}

void OpenModel::conclude(TeachJob& job) const {
  const TeachRequest& request = job.request;
  for (std::size_t i = 0; i < job.readings.size() && !request.training; ++i)
    job.report.items[i].after = learner_.judge(*job.readings[i].features, request.user);
  if (!request.training || request.more_follows || request.dry_run) return;
  const double prior_log_odds = logit(live_.policy(*live_.view()->settings).prior);
  for (const auto& [key, score] : ledger_->fit().doubted) {
    if (key.user == request.user)
      job.report.suspects.push_back(
          {key.message, score.label, sigmoid(prior_log_odds + score.log_likelihood_ratio)});
  }
}

LessonListing OpenModel::undo(const LessonFilter& filter, std::size_t limit) {
  LessonListing listing = lessons(filter, limit);
  learner_.undo(
      [&](const LessonKey& key, const Teaching& teaching) { return matches(filter, key, teaching); },
      time_now());
  return listing;
}

LessonListing OpenModel::lessons(const LessonFilter& filter, std::size_t limit) const {
  return list_lessons(ledger_->book(), filter, limit);
}

ScoreRecord OpenModel::score_record() const {
  return {ledger_->fit().sorted_mail, ledger_->fit().corrections};
}

CheckReport OpenModel::check() { return {store_.check(ledger_.get()), ledger_->model().counts().size()}; }

Replica::Introduction OpenModel::introduce() {
  return {store_.outbox().membership(), store_.hash_seed(), !ledger_->book().all().empty()};
}

bool OpenModel::enlist(const Membership& membership, std::uint64_t hash_seed) {
  const LessonBook::ByKey& lessons = ledger_->book().all();
  if (lessons.empty()) store_.set_hash_seed(hash_seed);
  if (store_.hash_seed() != hash_seed) return false;
  store_.outbox().set_membership(membership);
  for (const Lesson& lesson : lessons) store_.outbox().note(lesson.key, lesson.changed_at);
  return true;
}

Replica::Outgoing OpenModel::outgoing(std::size_t most) {
  Replica::Outgoing outgoing{store_.outbox().membership()};
  for (const Outbox::Item& item : store_.outbox().oldest(most)) {
    outgoing.last_serial = item.serial;
    SharedLog::Entry& entry = outgoing.entries.emplace_back(SharedLog::Entry{item.key, item.changed_at});
    const Lesson* lesson = ledger_->book().find(item.key);
    if (lesson != nullptr) entry.lesson = records::encode(*lesson);
    if (lesson != nullptr && lesson->features_kept)
      entry.features = records::encode(*store_.features_of(item.key));
  }
  return outgoing;
}

void OpenModel::apply(const Replica::Step& step) {
  Outbox& outbox = store_.outbox();
  if (outbox.membership() != step.from) return;
  outbox.remove_through(step.sent_serial);
  outbox.set_muted(true);
  // A lesson that waits in the outbox comes back from the log later, as whichever version won.
  for (const SharedLog::Entry& entry : step.entries) {
    if (!outbox.holds(entry.key)) mirror(entry);
  }
  if (step.log_keys) {
    const auto is_missing = [&](const Lesson& lesson) {
      return !step.log_keys->contains(lesson.key) && !outbox.holds(lesson.key);
    };
    for (const Lesson* lesson : ledger_->book().oldest_first(is_missing))
      mirror({lesson->key, lesson->changed_at});
  }
  outbox.set_muted(false);
  outbox.set_membership(step.to);
}

void OpenModel::mirror(const SharedLog::Entry& entry) {
  std::optional<Lesson> lesson;
  std::shared_ptr<const Features> features;
  try {
    if (entry.features)
      features = std::make_shared<const Features>(records::decode_features(*entry.features));
    if (entry.lesson) lesson = records::decode_lesson(*entry.lesson, features.get());
    if (lesson && (lesson->key != entry.key || lesson->features_kept != (features != nullptr)))
      throw records::Damaged();
  } catch (const Error& error) {
    // Not bad_data, which would blame the local database.
    throw Error(Fault::protocol,
                fmt::format("entry {} of the cluster's log is damaged: {}", entry.position, error.what()));
  }
  if (lesson) note_feedback(lesson->teaching);
  learner_.mirror(entry.key, std::move(lesson), std::move(features), entry.changed_at);
}

bool OpenModel::needs_upkeep() const {
  return shrinking_ || applied_settings_ != live_.view()->settings || live_.traffic() != saved_traffic_;
}

bool OpenModel::needs_refit() const { return ledger_->is_stale(fit_rules()); }

bool OpenModel::refits_in_a_moment() const {
  return ledger_->book().sums().features_in_use <= features_refitted_in_a_moment;
}

void OpenModel::refit_now() { install(*refit(ledger_->begin_refit(fit_rules()), store_)); }

OpenModel::RefitTask OpenModel::begin_refit() {
  const auto frozen = std::make_shared<Store>(file_, Store::Access::read);
  frozen->freeze();
  return [frozen, input = ledger_->begin_refit(fit_rules())](const std::stop_token& stop) {
    return refit(input, *frozen, stop);
  };
}

bool OpenModel::install(Fit fit) {
  if (ledger_->refit_is_overtaken()) return false;
  store_.save(fit);
  ledger_->install(std::move(fit), store_);
  return true;
}

void OpenModel::describe(View& view) const {
  const LessonBook& book = ledger_->book();
  view.model = ledger_->fit().model;
  view.hash_seed = store_.hash_seed();
  view.outbox = store_.outbox().size();
  Status& status = view.status;
  status.spam_lessons = book.sums().standing.spam;
  status.ham_lessons = book.sums().standing.ham;
  status.users = book.shelves().size() - (book.shelves().contains(site_scope) ? 1 : 0);
  status.features = view.model->counts().size();
  status.database_bytes = store_.bytes_on_disk();
  const LessonCounts corrections = credible_corrections(*ledger_);
  status.corrections_to_spam = corrections.spam;
  status.corrections_to_ham = corrections.ham;
  status.last_feedback = last_feedback_;
  status.refitting = ledger_->is_stale(fit_rules_for(*view.settings));
}

}  // namespace junkd
