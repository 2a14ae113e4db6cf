#include "daemon/service/writer.hpp"

#include <malloc.h>
#include <spdlog/spdlog.h>

#include <future>

#include "storage/backup.hpp"

namespace junkd {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t most_waiting_jobs = 10'000;
constexpr std::size_t most_jobs_per_transaction = 256;
constexpr auto housekeeping_period = 2s;
constexpr auto daemon_lock_patience = 10min;  // for a command such as `train` to finish
constexpr auto command_lock_patience = 1min;

std::optional<Error> failure_of(const std::function<void()>& action) {
  try {
    action();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  } catch (const std::exception& error) {
    return Error(Fault::system, error.what());
  }
}

bool is_damage(const std::optional<Error>& failure) { return failure && failure->fault() == Fault::bad_data; }

}  // namespace

Writer::Writer(LiveState& live, Service::Role role)
    : live_(live),
      role_(role),
      folder_(live.view()->settings->state),
      refitter_(role != Service::Role::daemon ? std::function<void()>() : [this] {
        const std::lock_guard lock(mutex_);
        refit_ended_ = true;
        wake_.notify_one();
      }) {
  const bool daemon = role == Service::Role::daemon;
  if (may_write()) {
    lock_.emplace(folder_.lock(daemon, daemon ? daemon_lock_patience : command_lock_patience));
  }
  if (daemon) {
    // Mail must flow, if untagged, and the mail server may be set to defer it while junkd is away.
    report(failure_of([&] { open(); }));
    if (!model_) failure_of([&] { open_to_scan(); });
  } else {
    open();
  }
  publish();
  housekeeping_due_ = Clock::now() + housekeeping_period;
  thread_ = std::thread([this] { serve(); });
}

Writer::~Writer() { shut_down(); }

void Writer::shut_down() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Writer::open() {
  if (may_write()) {
    folder_.make_spool();
    folder_.make_file(folder_.database());
    model_ = std::make_unique<OpenModel>(folder_.database(), Store::Access::write, live_);
    database_inode_ = folder_.database_inode();
  } else if ((role_ == Service::Role::reader || std::filesystem::exists(folder_.path())) &&
             folder_.has_model()) {
    model_ = std::make_unique<OpenModel>(folder_.database(), Store::Access::read, live_);
  } else {
    model_ = std::make_unique<OpenModel>(sqlite::in_memory, Store::Access::write, live_);
  }
  live_.set_traffic(model_->saved_traffic());
}

// A database that cannot be changed, as on a full disk, may still give a model.
void Writer::open_to_scan() {
  const OpenModel readable(folder_.database(), Store::Access::read, live_);
  live_.set_traffic(readable.saved_traffic());
  live_.edit([&](View& view) { readable.describe(view); });
}

// Scans go on with the last model until another is open.
void Writer::close() {
  refitter_.cancel();
  tend_fit(true);
  if (model_) expired_before_ += model_->expired();
  database_inode_.reset();
  rescued_ = false;
  model_.reset();
  publish();
}

// SQLite would go on writing to a file that has lost its name.
void Writer::require_database_in_place() {
  const std::optional<Error> displaced = folder_.displacement(database_inode_);
  if (!displaced) return;
  if (!rescued_) model_->rescue_to(folder_.rescued_database());
  rescued_ = true;
  throw Error(*displaced);
}

template <typename Task>
auto Writer::ask(Kind kind, Task task, bool awaits_refit) {
  decltype(task()) result{};
  wait_for({kind, [&] { result = task(); }, awaits_refit});
  return result;
}

void Writer::teach(const std::shared_ptr<TeachJob>& job, Done done) {
  const auto learn = [this, job] {
    model_->teach(*job);
    if (job->request.training) refitter_.expect_more(job->request.more_follows);
  };
  const auto answer = [this, job, done = std::move(done)](const auto& failure) {
    if (!failure) model_->conclude(*job);
    done(failure);
  };
  submit(job->request.dry_run ? Job{Kind::read, [this, job] { model_->preview(*job); }, false, answer}
                              : Job{Kind::change, learn, job->awaits_refit(), answer});
}

std::string Writer::mailbox_notes(std::int64_t place) {
  return ask(Kind::read, [&] { return model_->mailbox_notes(place); });
}

void Writer::keep(const std::vector<MailboxNotes>& notes) {
  wait_for({Kind::change, [&] { model_->keep(notes); }});
}

LessonListing Writer::undo(const LessonFilter& filter, std::size_t limit) {
  return ask(Kind::change, [&] { return model_->undo(filter, limit); }, true);
}

LessonListing Writer::lessons(const LessonFilter& filter, std::size_t limit) {
  return ask(Kind::read, [&] { return model_->lessons(filter, limit); });
}

ScoreRecord Writer::score_record() {
  return ask(Kind::read, [&] { return model_->score_record(); });
}

CheckReport Writer::check() {
  return ask(Kind::check, [&] { return model_->check(); });
}

void Writer::restore() { wait_for({Kind::restore}); }

void Writer::follow_settings() {
  failure_of([&] { wait_for({.kind = Kind::change, .awaits_refit = true}); });
}

Replica::Introduction Writer::introduce() {
  return ask(Kind::read, [&] { return model_->introduce(); });
}

bool Writer::enlist(const Membership& membership, std::uint64_t hash_seed) {
  return ask(Kind::change, [&] { return model_->enlist(membership, hash_seed); });
}

Replica::Outgoing Writer::outgoing(std::size_t most) {
  return ask(Kind::read, [&] { return model_->outgoing(most); });
}

void Writer::apply(const Step& step) {
  wait_for({Kind::change, [&] { model_->apply(step); }});
}

std::size_t Writer::most_lessons() const { return live_.view()->settings->max_lessons; }

void Writer::on_commit(std::function<void()> listener) {
  const std::lock_guard lock(mutex_);
  commit_listener_ = std::move(listener);
}

void Writer::submit(Job job) {
  std::unique_lock lock(mutex_);
  if (!stopping_ && queue_.size() < most_waiting_jobs) {
    queue_.push_back(std::move(job));
    wake_.notify_one();
    return;
  }
  const Error refusal = stopping_ ? Error(Fault::unavailable, "junkd is shutting down")
                                  : Error(Fault::try_again, "too many requests are waiting for the database");
  lock.unlock();
  job.done(refusal);
}

void Writer::wait_for(Job job) {
  // The text is copied, because an exception object must not be shared between threads.
  using Failure = std::optional<std::pair<Fault, std::string>>;
  const auto result = std::make_shared<std::promise<Failure>>();
  job.done = [result](const std::optional<Error>& failure) {
    result->set_value(failure ? Failure({failure->fault(), failure->what()}) : std::nullopt);
  };
  submit(std::move(job));
  if (const Failure failure = result->get_future().get()) throw Error(failure->first, failure->second);
}

std::vector<Writer::Job> Writer::next_jobs() {
  std::unique_lock lock(mutex_);
  wake_.wait_until(lock, housekeeping_due_, [&] { return stopping_ || refit_ended_ || !queue_.empty(); });
  refit_ended_ = false;
  std::vector<Job> jobs;
  const auto joins_transaction = [&] {
    return jobs.front().kind == Kind::change && queue_.front().kind == Kind::change &&
           jobs.size() < most_jobs_per_transaction;
  };
  while (!queue_.empty() && (jobs.empty() || joins_transaction())) {
    jobs.push_back(std::move(queue_.front()));
    queue_.pop_front();
  }
  if (jobs.empty() && stopping_) finished_ = true;
  return jobs;
}

void Writer::serve() {
  while (!finished_) {
    if (std::vector<Job> jobs = next_jobs(); !jobs.empty()) {
      perform(std::move(jobs));
    } else {
      tend_fit(finished_);
    }
    if (finished_ || Clock::now() >= housekeeping_due_) keep_house();
  }
  refitter_.cancel();
}

void Writer::perform(std::vector<Job> jobs) {
  const Kind kind = jobs.front().kind;
  const bool was_closed = !model_;
  const std::optional<Error> failure = failure_of([&] {
    if (kind == Kind::restore) {
      close();
      finish_restore(folder_);
    }
    if (!model_) {
      open();
      report(std::nullopt);
    }
    if (kind != Kind::read) require_database_in_place();
    if (kind != Kind::change) return jobs.front().task();
    model_->transact([&] {
      for (const Job& job : jobs) job.task();
    });
    const std::lock_guard lock(mutex_);
    if (commit_listener_) commit_listener_();
  });
  // Damage may sit in a page that a change does not touch, so only a check shows that it is gone.
  const bool tells_of_health = kind == Kind::change ? !is_damage(problem_) : kind != Kind::read;
  if (tells_of_health || is_damage(failure)) report(failure);
  if (kind != Kind::read || failure || was_closed) publish();
  needs_trimming_ = needs_trimming_ || kind != Kind::read;

  std::vector<Job> answerable;
  for (Job& job : jobs) {
    job.refits_before = refitter_.started();
    (job.awaits_refit && !failure ? awaiting_refit_ : answerable).push_back(std::move(job));
  }
  // First, so that the answers tell of a small model as it will stay.
  tend_fit(finished_);
  for (const Job& job : answerable) job.done(failure);
}

// Answers the jobs that have had their refit, or will get none. Their changes are durable either way.
void Writer::tend_fit(bool give_up) {
  const auto can_refit = [&] { return model_ && !problem_ && !give_up && may_write(); };
  for (bool changed = true; changed;) {
    changed = false;
    if (can_refit()) {
      const auto failure = failure_of([&] { changed = refitter_.tend(*model_, !awaiting_refit_.empty()); });
      if (failure) report(failure);
      if (failure || changed) publish();
      needs_trimming_ = needs_trimming_ || changed;
    }
    std::erase_if(awaiting_refit_, [&](const Job& job) {
      if (can_refit() && model_->needs_refit() && refitter_.installed() <= job.refits_before) return false;
      job.done(std::nullopt);
      return true;
    });
  }
}

// Saves the prior, goes on with expiry, and finds out whether a problem has come or gone away.
void Writer::keep_house() {
  const auto began = Clock::now();
  housekeeping_due_ = began + housekeeping_period;
  if (role_ != Service::Role::daemon) return;
  const bool displaced = folder_.displacement(database_inode_).has_value();
  if (model_ && is_damage(problem_)) {
    // The model in memory is sound and goes on scanning, until the damaged file is restored or moved away.
    if (!displaced) return;
    close();
  }
  if (!model_ || problem_ || displaced || model_->needs_upkeep()) perform({{Kind::change}});
  // An attempt that fails late, as a migration may, must not take all the time.
  if (!model_) housekeeping_due_ += 10 * (Clock::now() - began);
  if (model_ && model_->is_shrinking() && !problem_) housekeeping_due_ = Clock::now() + 20ms;
  // Training and checking free tens of megabytes that the allocator would otherwise keep.
  if (std::exchange(needs_trimming_, false)) ::malloc_trim(0);
}

void Writer::report(const std::optional<Error>& failure) {
  if (role_ == Service::Role::daemon) {
    if (failure && (!problem_ || std::string_view(problem_->what()) != failure->what()))
      spdlog::error("{}", failure->what());
    if (!failure && problem_) spdlog::info("the database is usable again");
  }
  problem_ = failure;
}

void Writer::publish() {
  live_.edit([&](View& view) {
    if (model_) model_->describe(view);
    view.database_inode = database_inode_;
    view.status.expired_lessons = expired_before_ + (model_ ? model_->expired() : 0);
    view.status.problem = problem_ ? problem_->what() : "";
  });
}

}  // namespace junkd
