#include "daemon/service/service.hpp"

#include <vector>

#include "core/explanation/explanation.hpp"
#include "daemon/service/cluster/replicator.hpp"
#include "daemon/service/live_state.hpp"
#include "daemon/service/log.hpp"
#include "daemon/service/log_output.hpp"
#include "daemon/service/spool.hpp"
#include "daemon/service/teach_job.hpp"
#include "daemon/service/writer.hpp"
#include "storage/as_owner.hpp"

namespace junkd {
namespace {

Judgement judge_for(std::string_view user, std::string_view message, const View& view, const Policy& policy) {
  // The cause names files, and a reason goes into the headers of mail.
  if (!view.model) return {.reason = "the database cannot be used"};
  const Features features = view.reader->read(message);
  return judge(features, view.model->look_up(features, user, policy.min_lessons), policy);
}

}  // namespace

struct Service::Parts {
  Parts(Settings settings, Role opened_as)
      : role(opened_as),
        live(std::move(settings)),
        as_owner(std::in_place, live.view()->settings->state),
        writer(live, role) {
    as_owner.reset();
    if (role == Role::daemon && !live.view()->settings->cluster.empty())
      replicator.emplace(live.view()->settings->cluster, writer);
  }
  ~Parts() {
    try {
      as_owner.emplace(live.view()->settings->state);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // The folder has changed hands since it was opened.
    }
  }

  const Role role;
  std::vector<ServiceObserver*> observers;
  LiveState live;
  std::optional<AsOwner> as_owner;  // while the Writer opens and closes; its thread stays so
  Writer writer;
  std::optional<Replicator> replicator;
};

Service::Service(Settings settings, Role role) : parts_(std::make_unique<Parts>(std::move(settings), role)) {}

Service::~Service() = default;

std::shared_ptr<const Settings> Service::settings() const { return parts_->live.view()->settings; }

void Service::reload(Settings settings) {
  parts_->live.set_settings(std::move(settings));
  parts_->writer.follow_settings();
}

void Service::shut_down() {
  if (parts_->replicator) parts_->replicator->stop();
  parts_->writer.shut_down();
}

void Service::observe(ServiceObserver& observer) { parts_->observers.push_back(&observer); }

Judgement Service::scan(std::string_view message, const Envelope& envelope) noexcept {
  const auto start = std::chrono::steady_clock::now();
  Judgement judgement;
  try {
    const auto view = parts_->live.view();
    judgement =
        judge_for(view->user_for(envelope.recipient), message, *view, parts_->live.policy(*view->settings));
  } catch (const std::exception& error) {
    judgement = {.reason = error.what()};
  }
  if (parts_->role != Role::daemon) return judgement;
  const auto took = std::chrono::steady_clock::now() - start;
  try {
    parts_->live.observe(judgement);
    log_scan(envelope, judgement, took);
    for (ServiceObserver* observer : parts_->observers) observer->scanned(message, envelope, judgement, took);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The verdict matters more than its records.
  }
  return judgement;
}

Judgement Service::classify(std::string_view message, std::string_view user) const noexcept {
  try {
    const auto view = parts_->live.view();
    return judge_for(user, message, *view, parts_->live.policy(*view->settings));
  } catch (const std::exception& error) {
    return {.reason = error.what()};
  }
}

Explanation Service::explain(std::string_view message, std::string_view user) const {
  const auto view = parts_->live.view();
  if (!view->model) return {.judgement = classify(message, user)};
  const Policy policy = parts_->live.policy(*view->settings);
  const NamedFeatures named = view->reader->read_with_names(message);
  return junkd::explain(named, view->model->look_up(named.features, user, policy.min_lessons), policy);
}

void Service::teach(TeachRequest request, std::function<void(TeachReport)> done) {
  Parts& parts = *parts_;
  const auto job = std::make_shared<TeachJob>(TeachJob{std::move(request)});
  auto finish = [&parts, job, done = std::move(done)](const std::optional<Error>& failure) {
    if (failure) job->report = {.failure = Error(failure->fault(), failure->what())};
    if (job->request.dry_run) return done(std::move(job->report));
    if (parts.role == Role::daemon) log_teaching(job->request, job->report);
    for (ServiceObserver* observer : parts.observers) observer->taught(job->request, job->report);
    done(std::move(job->report));
  };
  try {
    check_user_name(job->request.user);
    job->request.user = user_named(job->request.user);
    for (TeachRequest::Item& item : job->request.items) {
      check_user_name(item.witness);
      item.witness = user_named(item.witness);
    }
    auto view = parts.live.view();
    if (parts.replicator && !view->outbox && view->status.spam_lessons + view->status.ham_lessons == 0) {
      parts.replicator->await_hash_seed();
      view = parts.live.view();
    }
    job->read(*view->reader, view->hash_seed);
  } catch (const Error& error) {
    return finish(error);
  }
  parts.writer.teach(job, std::move(finish));
}

std::string Service::user_for(std::string_view address) const {
  return parts_->live.view()->user_for(address);
}

std::string Service::owner_of(std::string_view address) const {
  check_user_name(address);
  return parts_->live.view()->users->owner_of(address);
}

Status Service::status() const {
  const auto view = parts_->live.view();
  const Settings& settings = *view->settings;
  Status status = view->status;
  status.daemon = parts_->role == Role::daemon;
  status.lacks = "needs a database that it can use";
  const Policy policy = parts_->live.policy(settings);
  if (view->model) {
    status.lacks =
        what_is_lacking(view->model->lessons_for(site_scope, policy.min_lessons), policy.min_lessons);
    status.users_ready_alone = view->model->ready_users(policy.min_lessons);
  }
  if (status.daemon && status.problem.empty()) {
    if (const auto displaced = StateFolder(settings.state).displacement(view->database_inode))
      status.problem = displaced->what();
  }
  status.ready = status.lacks.empty();
  status.prior = policy.prior;
  status.threshold = settings.threshold;
  status.scanned = parts_->live.traffic().scanned;
  status.spool_problem = spool_problem(StateFolder(settings.state), status.daemon);
  status.dropped_log_lines = dropped_log_lines();
  if (parts_->replicator) {
    status.cluster = parts_->replicator->status();
    status.cluster->outbox = view->outbox.value_or(0);
    // Hosts agree only after their refits, so until then the last entry is not fully applied.
    if (status.refitting && status.cluster->position > 0) {
      --status.cluster->position;
      ++status.cluster->lag;
    }
  } else if (!settings.cluster.empty()) {
    status.cluster = ClusterStatus{.outbox = view->outbox.value_or(0), .problem = "no daemon runs"};
  }
  return status;
}

LessonListing Service::lessons(const LessonFilter& filter, std::size_t limit) const {
  return parts_->writer.lessons(filter, limit);
}

LessonListing Service::undo(const LessonFilter& filter, std::size_t limit) {
  LessonListing listing = parts_->writer.undo(filter, limit);
  if (parts_->role == Role::daemon) log_undo(listing);
  return listing;
}

ScoreRecord Service::score_record() const { return parts_->writer.score_record(); }

std::string Service::mailbox_notes(std::int64_t place) const { return parts_->writer.mailbox_notes(place); }

void Service::keep(const std::vector<MailboxNotes>& notes) { parts_->writer.keep(notes); }

CheckReport Service::check() { return parts_->writer.check(); }

void Service::restore() { parts_->writer.restore(); }

}  // namespace junkd
