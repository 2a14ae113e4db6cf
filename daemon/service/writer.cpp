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
constexpr std::size_t expiry_step = 200;  // lessons, beyond as many as the transaction added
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
    : live_(live), role_(role), folder_(live.view()->settings->state) {
  const bool daemon = role == Service::Role::daemon;
  if (role != Service::Role::reader) {
    lock_.emplace(folder_.lock(daemon, daemon ? daemon_lock_patience : command_lock_patience));
  }
  if (daemon) {
    // Mail must flow, if untagged, and the mail server may be set to defer it while junkd is away.
    report(failure_of([&] { open(); }));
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
  model_.reset();
  if (role_ != Service::Role::reader) {
    folder_.make_spool();
    folder_.make_file(folder_.database());
    model_ = std::make_unique<OpenModel>(folder_.database(), Store::Access::write);
  } else if (folder_.has_model()) {
    model_ = std::make_unique<OpenModel>(folder_.database(), Store::Access::read);
  } else {
    model_ = std::make_unique<OpenModel>(sqlite::in_memory, Store::Access::write);
  }
  live_.set_traffic(model_->traffic);
}

void Writer::change_later(Task task, Done done) { submit({Kind::change, std::move(task), std::move(done)}); }
void Writer::change(Task task) { wait_for(Kind::change, std::move(task)); }
void Writer::read(Task task) { wait_for(Kind::read, std::move(task)); }
void Writer::check(Task task) { wait_for(Kind::check, std::move(task)); }
void Writer::restore() { wait_for(Kind::restore, nullptr); }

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

void Writer::wait_for(Kind kind, Task task) {
  // The text is copied, because an exception object must not be shared between threads.
  using Failure = std::optional<std::pair<Fault, std::string>>;
  const auto result = std::make_shared<std::promise<Failure>>();
  submit({kind, std::move(task), [result](const std::optional<Error>& failure) {
            result->set_value(failure ? Failure({failure->fault(), failure->what()}) : std::nullopt);
          }});
  if (const Failure failure = result->get_future().get()) throw Error(failure->first, failure->second);
}

std::vector<Writer::Job> Writer::next_jobs() {
  std::unique_lock lock(mutex_);
  wake_.wait_until(lock, housekeeping_due_, [&] { return stopping_ || !queue_.empty(); });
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
    if (const std::vector<Job> jobs = next_jobs(); !jobs.empty()) {
      perform(jobs);
      needs_trimming_ = true;
    }
    if (finished_ || Clock::now() >= housekeeping_due_) keep_house();
  }
}

void Writer::perform(const std::vector<Job>& jobs) {
  const Kind kind = jobs.front().kind;
  const bool was_closed = !model_;
  const std::optional<Error> failure = failure_of([&] {
    if (kind == Kind::restore) {
      model_.reset();
      finish_restore(folder_);
    }
    if (!model_) {
      open();
      report(std::nullopt);
    }
    if (kind == Kind::change) transact(jobs);
    if (kind == Kind::read || kind == Kind::check) jobs.front().task(*model_);
  });
  // Damage may sit in a page that a change does not touch, so only a check shows that it is gone.
  const bool tells_of_health = kind == Kind::change ? !is_damage(problem_) : kind != Kind::read;
  if (tells_of_health || is_damage(failure)) report(failure);
  if (kind != Kind::read || failure || was_closed) publish();
  for (const Job& job : jobs) job.done(failure);
}

void Writer::transact(const std::vector<Job>& jobs) {
  auto& [store, ledger, learner, saved_traffic] = *model_;
  const auto settings = live_.view()->settings;
  const TrafficPrior traffic = live_.traffic();
  learner.set_rules(policy_for(*settings, traffic), size_limits_for(*settings));
  try {
    store.begin();
    const std::size_t lessons_before = ledger->book().all().size();
    for (const Job& job : jobs) job.task(*model_);
    const std::size_t added = std::max(ledger->book().all().size(), lessons_before) - lessons_before;
    const std::size_t expired = learner.expire(2 * added + expiry_step);
    learner.settle();
    store.save(traffic);
    store.commit(ledger->model().counts());
    learner.commit();
    saved_traffic = traffic;
    expired_ += expired;
  } catch (...) {
    store.roll_back();
    learner.roll_back();
    throw;
  }
  const std::lock_guard lock(mutex_);
  if (commit_listener_) commit_listener_();
}

// Saves the prior, goes on with expiry, and finds out whether a problem has gone away.
void Writer::keep_house() {
  housekeeping_due_ = Clock::now() + housekeeping_period;
  if (role_ != Service::Role::daemon) return;
  if (model_ && is_damage(problem_)) {
    // The model in memory is sound and goes on scanning, until the damaged file is restored or moved away.
    std::error_code unknown;
    if (std::filesystem::exists(folder_.database(), unknown) || unknown) return;
    model_.reset();
  }
  const bool too_large =
      model_ && next_to_expire(*model_->ledger, size_limits_for(*live_.view()->settings)) != nullptr;
  if (!model_ || problem_ || too_large || live_.traffic() != model_->traffic) {
    perform({{Kind::change, [](OpenModel&) {}, [](const std::optional<Error>&) {}}});
    if (too_large && !problem_) housekeeping_due_ = Clock::now() + 20ms;
  }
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
  Status status = live_.view()->status;
  std::shared_ptr<const Model> model;
  std::optional<std::size_t> outbox = live_.view()->outbox;
  if (model_) {
    // If the database cannot be read, the last figure stands.
    failure_of([&] { outbox = model_->store.outbox().size_if_member(); });
    const LessonBook& book = model_->ledger->book();
    model = model_->ledger->share_model();
    status.spam_lessons = book.count().spam;
    status.ham_lessons = book.count().ham;
    status.users = book.shelves().size() - (book.shelves().contains(site_scope) ? 1 : 0);
    status.features = model->counts().size();
    status.database_bytes = model_->store.bytes_on_disk();
    status.corrections_to_spam = book.overturned().spam;
    status.corrections_to_ham = book.overturned().ham;
    status.last_feedback = model_->learner.last_feedback();
  }
  status.expired_lessons = expired_;
  status.problem = problem_ ? problem_->what() : "";
  live_.edit([&](View& view) {
    view.status = status;
    view.model = model;
    view.outbox = outbox;
    if (model_) view.hash_seed = model_->store.hash_seed();
  });
}

}  // namespace junkd
