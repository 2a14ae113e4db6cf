#include "daemon/service/cluster/log_sync.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "storage/records.hpp"

namespace junkd {
namespace {

constexpr std::size_t batch_size = 500;

Error foreign_seed() {
  return {Fault::config,
          "this host's model has another hash seed than the cluster's, so their lessons cannot be mixed: "
          "stop junkd, move "
          "junkd.db out of its state folder and start it again to take the cluster's model, or name an empty "
          "database "
          "to found a cluster with this one"};
}

void mirror(const SharedLog::Entry& entry, Learner& learner) {
  learner.next_moment(entry.changed_at);
  if (!entry.lesson) return learner.mirror(entry.key, std::nullopt, nullptr);
  // Not bad_data, which would blame the local database.
  const auto damaged = [&] {
    return Error(Fault::protocol, fmt::format("entry {} of the cluster's log is damaged", entry.position));
  };
  Lesson lesson;
  std::shared_ptr<const Features> features;
  try {
    lesson = records::decode_lesson(*entry.lesson);
    if (lesson.features_kept)
      features = std::make_shared<const Features>(records::decode_features(entry.features.value_or("")));
  } catch (const Error&) {
    throw damaged();
  }
  if (lesson.key != entry.key || (features ? sizes_of(*features) != lesson.sizes : !lesson.weightless()))
    throw damaged();
  learner.mirror(entry.key, std::move(lesson), std::move(features));
}

}  // namespace

void LogSync::join() {
  std::optional<Membership> membership;
  std::uint64_t hash_seed = 0;
  bool has_lessons = false;
  writer_.read([&](OpenModel& model) {
    membership = model.store.outbox().membership();
    hash_seed = model.store.hash_seed();
    has_lessons = !model.ledger->book().all().empty();
  });
  std::optional<SharedLog::Head> head = log_.head();
  // Hosts often start together, and an empty one may come first.
  if (!head || (has_lessons && head->position == 0 && head->hash_seed != hash_seed))
    log_.found(hash_seed, has_lessons);
  // A log that ends before this host's place has lost entries, and needs to hear from every host again.
  if (head && membership && membership->cluster == head->cluster && membership->position > head->position) {
    log_.renew(head->cluster);
  }
  refresh_head();

  if (membership && membership->cluster == head_.cluster) {
    if (hash_seed != head_.hash_seed) throw foreign_seed();
    membership_ = *membership;
    return;
  }
  if (has_lessons && hash_seed != head_.hash_seed) throw foreign_seed();
  membership_ = {.cluster = head_.cluster};
  writer_.change([&](OpenModel& model) {
    const LessonBook::ByKey& lessons = model.ledger->book().all();
    if (lessons.empty()) model.store.set_hash_seed(head_.hash_seed);
    if (model.store.hash_seed() != head_.hash_seed) return;  // taught just now: the next try refuses it
    model.store.outbox().set_membership(membership_);
    for (const Lesson& lesson : lessons) model.store.outbox().note(lesson.key, lesson.changed_at);
  });
  join();
  spdlog::info("joined the cluster");
}

void LogSync::refresh_head() {
  const std::optional<SharedLog::Head> head = log_.head();
  if (!head) throw Error(Fault::try_again, "the cluster's log has been emptied");
  head_ = *head;
}

bool LogSync::push() {
  std::vector<SharedLog::Entry> entries;
  std::int64_t last_serial = 0;
  writer_.read([&](OpenModel& model) {
    if (model.store.outbox().membership() != membership_) return;  // restored meanwhile
    for (const Outbox::Item& item : model.store.outbox().oldest(batch_size)) {
      last_serial = item.serial;
      SharedLog::Entry& entry = entries.emplace_back(SharedLog::Entry{item.key, item.changed_at});
      const Lesson* lesson = model.ledger->book().find(item.key);
      if (lesson != nullptr) entry.lesson = records::encode(*lesson);
      if (lesson != nullptr && lesson->features_kept)
        entry.features = records::encode(model.store.features_of(*lesson));
    }
  });
  if (entries.empty()) return false;
  log_.append(membership_.cluster, entries);
  apply(membership_, [&](OpenModel& model) { model.store.outbox().remove_through(last_serial); });
  return true;
}

bool LogSync::pull() {
  const std::vector<SharedLog::Entry> entries = log_.entries_after(membership_.position, batch_size);
  // Read second, so that it tells whether anything was dropped before the entries were read.
  refresh_head();
  if (head_.cluster != membership_.cluster)
    throw Error(Fault::try_again, "the cluster has been founded anew");
  if (head_.horizon > std::max(membership_.position, membership_.covered)) {
    drop_lessons_missing_from_log();
    return true;
  }
  Membership reached = membership_;
  if (entries.empty()) {
    // The last entries may be removals that have been dropped.
    reached.position = std::max(reached.position, std::min(reached.covered, head_.position));
    if (reached == membership_) return false;
  } else {
    reached.position = entries.back().position;
  }
  apply(reached, [&](OpenModel& model) {
    // A lesson that waits in the outbox comes back from the log later, as whichever version won.
    for (const SharedLog::Entry& entry : entries) {
      if (!model.store.outbox().holds(entry.key)) mirror(entry, model.learner);
    }
  });
  return true;
}

// This host was away for so long that removals which it never saw are gone.
void LogSync::drop_lessons_missing_from_log() {
  const std::set<LessonKey> standing = log_.standing_keys();
  Membership reached = membership_;
  reached.covered = head_.horizon;
  apply(reached, [&](OpenModel& model) {
    std::vector<LessonKey> missing;
    for (const Lesson& lesson : model.ledger->book().all()) {
      if (!standing.contains(lesson.key) && !model.store.outbox().holds(lesson.key))
        missing.push_back(lesson.key);
    }
    for (const LessonKey& key : missing) model.learner.mirror(key, std::nullopt, nullptr);
  });
}

void LogSync::apply(Membership reached, const Writer::Task& changes) {
  writer_.change([&](OpenModel& model) {
    Outbox& outbox = model.store.outbox();
    if (outbox.membership() != membership_) return;  // restored meanwhile
    outbox.set_muted(true);
    changes(model);
    outbox.set_muted(false);
    outbox.set_membership(reached);
  });
  membership_ = reached;
}

}  // namespace junkd
