#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>

#include "core/learning/learner.hpp"
#include "daemon/service/cluster/replica.hpp"
#include "daemon/service/live_state.hpp"
#include "daemon/service/teach_job.hpp"
#include "storage/store.hpp"

namespace junkd {

// The model while its database is open, and all that can be done with it. One thread at a time; members
// throw Error.
class OpenModel {
 public:
  // Works out a Fit. It may run on any thread, and gives none if it is stopped.
  using RefitTask = std::function<std::optional<Fit>(const std::stop_token&)>;

  // `live` must outlive it.
  OpenModel(const std::filesystem::path& file, Store::Access access, const LiveState& live);

  // Runs `changes`, which may call the next five, and takes a step toward the size limits. All of that
  // becomes durable, or none of it remains.
  void transact(const std::function<void()>& changes);

  void teach(TeachJob& job);
  LessonListing undo(const LessonFilter& filter, std::size_t limit);
  bool enlist(const Membership& membership, std::uint64_t hash_seed);
  void apply(const Replica::Step& step);
  void keep(const std::vector<MailboxNotes>& notes);

  void preview(TeachJob& job) const;
  [[nodiscard]] std::string mailbox_notes(std::int64_t place) { return store_.mailbox_notes(place); }

  // Adds to the report what is known only once the lessons are in effect.
  void conclude(TeachJob& job) const;

  [[nodiscard]] LessonListing lessons(const LessonFilter& filter, std::size_t limit) const;
  [[nodiscard]] ScoreRecord score_record() const;
  [[nodiscard]] CheckReport check();
  [[nodiscard]] Replica::Introduction introduce();
  [[nodiscard]] Replica::Outgoing outgoing(std::size_t most);

  // Whether the prior has moved or the model is too large, so that a transaction is due.
  [[nodiscard]] bool needs_upkeep() const;
  [[nodiscard]] bool is_shrinking() const { return shrinking_; }

  [[nodiscard]] bool needs_refit() const;
  [[nodiscard]] bool refits_in_a_moment() const;
  void refit_now();
  // Changes may go on while the task runs. install() is false if they have overtaken it.
  [[nodiscard]] RefitTask begin_refit();
  bool install(Fit fit);

  void rescue_to(const std::filesystem::path& backup) { store_.copy_to(backup); }

  // Fills in what comes from the model.
  void describe(View& view) const;
  [[nodiscard]] const TrafficPrior& saved_traffic() const { return saved_traffic_; }
  [[nodiscard]] std::size_t expired() const { return expired_; }

 private:
  [[nodiscard]] FitRules fit_rules() const;
  [[nodiscard]] LessonKey key_for(const std::string& user, const Reading& reading) const;
  void read_with_own_seed(TeachJob& job) const;
  void note_feedback(const Teaching& teaching);
  void mirror(const SharedLog::Entry& entry);

  const std::filesystem::path file_;
  const LiveState& live_;
  Store store_;
  std::unique_ptr<Ledger> ledger_ = store_.load(fit_rules());
  Learner learner_{*ledger_, store_};
  TrafficPrior saved_traffic_ = store_.traffic();
  std::shared_ptr<const Settings> applied_settings_;
  std::optional<Time> last_feedback_;  // even if it changed nothing
  bool shrinking_ = false;
  std::size_t expired_ = 0;
};

}  // namespace junkd
