#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/features/feature_reader.hpp"
#include "core/learning/lesson.hpp"
#include "core/model/judgement.hpp"
#include "core/time.hpp"
#include "daemon/service/cluster/cluster_status.hpp"

// What the doors ask of the Service, and what it answers.
namespace junkd {

// What a mail server says about the message that it hands over.
struct Envelope {
  std::string_view door;  // "milter", "spamd", "filter" or "opensmtpd"
  std::string queue_id;
  std::string recipient;  // an address or user name; empty if unknown, or if there are several
};

struct TeachRequest {
  struct Item {
    std::string message;
    std::optional<Label> label;        // none means forget
    std::string witness;               // of training that is inferred from a mailbox: the login of its user
    Ground ground = Ground::inaction;  // likewise
  };

  std::vector<Item> items;
  std::string user;        // a login, to which no alias applies; empty teaches the whole site
  std::string source;      // who asked, for the record: an account's name, "console", "spamd"
  std::int64_t batch = 0;  // continues the batch of an earlier report; 0 starts one
  bool training = false;   // sorted mail in bulk; otherwise feedback, which must take effect
  bool more_follows = false;
  bool dry_run = false;          // of training: only the outcomes are told
  std::optional<Time> given_at;  // of feedback that had to wait: it yields to whatever was taught since
};

// A training lesson whose label the other lessons contradict.
struct Suspect {
  MessageId message{};
  Label label = Label::ham;
  double posterior = 0;  // of spam, by the other lessons
};

struct TeachReport {
  using Outcome = LessonOutcome;
  struct Item {
    Outcome outcome = Outcome::learnt;
    Judgement before;  // both are left out of training
    Judgement after;
    MessageId message{};
  };

  std::vector<Item> items;  // as in the request
  std::int64_t batch = 0;
  std::optional<Error> failure;  // if set, nothing was learnt
  // In the reply to the last request of a training batch: all of that user's, or the site's, also from
  // earlier batches.
  std::vector<Suspect> suspects;
  std::size_t expired = 0;  // lessons that this request pushed out
};

// What training from mailboxes remembers of one of them. It is kept beside the lessons, so that a backup or a
// new database has the notes that fit it.
struct MailboxNotes {
  std::int64_t place = 0;
  std::string content;
};

// Picks lessons. Each part that is given must match.
struct LessonFilter {
  // As a listing shows it, in any case, or the witness of inferred lessons. Empty means the site's own
  // lessons.
  std::optional<std::string> user;
  std::optional<std::int64_t> batch;
  std::optional<Time> since;
  std::optional<Time> until;
  bool mailboxes = false;  // only those inferred from mailboxes
};

// The standing lessons of one run of `train` or one piece of feedback.
struct BatchSummary {
  std::int64_t batch = 0;  // below 2^53, so that JSON readers keep it exact
  std::string user;
  std::string source;
  Time taught_at;
  bool training = false;
  bool mailboxes = false;  // training that was inferred from them
  std::size_t spam = 0;
  std::size_t ham = 0;
};

struct UserSummary {
  std::string user;
  Time last_taught_at;
  std::size_t spam = 0;
  std::size_t ham = 0;
};

struct LessonListing {
  std::vector<BatchSummary> batches;  // newest first, up to the limit
  std::vector<UserSummary> users;     // of all matching lessons, latest teacher first, up to the limit
  std::size_t total_batches = 0;
  std::size_t spam = 0;
  std::size_t ham = 0;
};

// The site's lessons, with the scores that the others give them.
struct ScoreRecord {
  std::vector<ScoredLesson> sorted_mail;  // a fair sample of each class
  std::vector<ScoredLesson> corrections;  // chosen because junkd was wrong, so biased
};

struct Status {
  bool daemon = false;  // whether it comes from a running daemon
  bool ready = false;
  bool refitting = false;  // a refit is due or under way, after which scores may differ a little
  std::string lacks;       // why it is not ready
  std::string problem;     // why the database could not be used at the last try; empty if it could
  std::size_t spam_lessons = 0;
  std::size_t ham_lessons = 0;
  std::size_t users = 0;
  std::size_t users_ready_alone = 0;  // for whom it is ready, thanks to their own lessons if need be
  std::size_t features = 0;
  std::size_t database_bytes = 0;
  std::size_t expired_lessons = 0;      // since the start
  std::size_t corrections_to_spam = 0;  // standing feedback that overturned the verdict
  std::size_t corrections_to_ham = 0;
  std::optional<Time> last_feedback;
  double prior = 0;
  double threshold = 0;
  std::uint64_t scanned = 0;            // live mail, since the state was made
  std::string spool_problem;            // why feedback that waits cannot be read; empty if it can
  std::uint64_t dropped_log_lines = 0;  // since the start
  std::optional<ClusterStatus> cluster;
};

struct CheckReport {
  std::size_t lessons = 0;
  std::size_t features = 0;
};

}  // namespace junkd
