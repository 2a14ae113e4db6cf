#include "daemon/service/cluster/log_sync.hpp"

#include <spdlog/spdlog.h>

namespace junkd {
namespace {

constexpr std::size_t batch_size = 500;

Error foreign_seed() {
  return {Fault::config,
          "this host's model has another hash seed than the cluster's, so their lessons cannot be mixed: "
          "stop junkd, move junkd.db out of its state folder and start it again to take the cluster's model, "
          "or name an empty database to found a cluster with this one"};
}

}  // namespace

bool LogSync::make_round() {
  const std::optional<SharedLog::Head> head = log_.head();
  Replica::Outgoing outgoing = replica_.outgoing(batch_size);
  if (joined_ && head && outgoing.membership == membership_ && head->cluster == membership_.cluster &&
      head->position >= membership_.position) {
    head_ = *head;
  } else {
    join(head);
    outgoing = replica_.outgoing(batch_size);
    if (outgoing.membership != membership_) return true;
  }
  if (outgoing.entries.empty() && lag() == 0) return false;
  if (!outgoing.entries.empty()) {
    log_.append(membership_.cluster, outgoing.entries);
    apply(membership_, {.sent_serial = outgoing.last_serial});
  }
  const Membership before = membership_;
  pull();
  return !outgoing.entries.empty() || membership_ != before;
}

void LogSync::join(const std::optional<SharedLog::Head>& found) {
  joined_ = false;
  const auto [membership, hash_seed, has_lessons] = replica_.introduce();
  // Hosts often start together, and an empty one may come first.
  if (!found || (has_lessons && found->position == 0 && found->hash_seed != hash_seed))
    log_.found(hash_seed, has_lessons);
  // A log that ends before this host's place has lost entries, and needs to hear from every host again.
  if (found && membership && membership->cluster == found->cluster && membership->position > found->position)
    log_.renew(found->cluster);
  refresh_head();

  if (membership && membership->cluster == head_.cluster) {
    if (hash_seed != head_.hash_seed) throw foreign_seed();
    membership_ = *membership;
  } else {
    membership_ = {.cluster = head_.cluster};
    if (!replica_.enlist(membership_, head_.hash_seed)) throw foreign_seed();
    spdlog::info("joined the cluster");
  }
  joined_ = true;
}

void LogSync::refresh_head() {
  const std::optional<SharedLog::Head> head = log_.head();
  if (!head) throw Error(Fault::try_again, "the cluster's log has been emptied");
  head_ = *head;
}

void LogSync::pull() {
  std::vector<SharedLog::Entry> entries = log_.entries_after(membership_.position, batch_size);
  // Read second, so that it tells whether anything was dropped before the entries were read.
  refresh_head();
  if (head_.cluster != membership_.cluster)
    throw Error(Fault::try_again, "the cluster has been founded anew");
  Membership reached = membership_;
  if (head_.horizon > std::max(membership_.position, membership_.covered)) {
    // This host was away for so long that removals which it never saw are gone.
    reached.covered = head_.horizon;
    return apply(reached, {.log_keys = log_.lesson_keys()});
  }
  // The last entries may be removals that have been dropped.
  reached.position = entries.empty() ? std::max(reached.position, std::min(reached.covered, head_.position))
                                     : entries.back().position;
  if (reached != membership_) apply(reached, {.entries = std::move(entries)});
}

void LogSync::apply(Membership reached, Replica::Step step) {
  step.from = membership_;
  step.to = reached;
  replica_.apply(step);
  membership_ = reached;
}

}  // namespace junkd
