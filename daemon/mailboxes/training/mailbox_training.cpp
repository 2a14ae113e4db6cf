#include "daemon/mailboxes/training/mailbox_training.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/mail/header_block.hpp"
#include "daemon/service/live_state.hpp"
#include "daemon/service/user_map.hpp"

namespace junkd {
namespace {

constexpr std::size_t messages_in_last_turn = 2500;
constexpr std::size_t messages_worth_a_fetch = 200;   // which may cost a process, or a round trip
constexpr std::size_t notes_per_request = 4U << 20U;  // in bytes, but for one mailbox
// Notes are saved this often even if nothing has changed, which shows that they are in use.
constexpr std::chrono::hours notes_refresh(12);

std::string label_of(const SurveyedMailbox& mailbox, const SurveyedFolder& folder) {
  return fmt::format("{} {}", mailbox.place, folder.folder.handle);
}

// Returns the store's failure, and lets that of `receive` through.
std::optional<Error> fetch(const SurveyedMailbox& mailbox, const SurveyedFolder& folder,
                           const std::vector<Candidate>& chosen,
                           const std::function<void(const Candidate&, FetchedMessage)>& receive) {
  if (chosen.empty()) return std::nullopt;
  std::vector<std::string> keys;
  std::ranges::transform(chosen, std::back_inserter(keys), &Candidate::key);
  bool is_receiving = false;
  try {
    mailbox.store->fetch(mailbox.user, folder.folder, keys, [&](std::size_t i, FetchedMessage message) {
      is_receiving = true;
      receive(chosen.at(i), std::move(message));
      is_receiving = false;
    });
    return std::nullopt;
  } catch (const Error& error) {
    if (is_receiving) throw;
    return error;
  }
}

class MailboxTrainer {
 public:
  MailboxTrainer(const Settings& settings, const Pupil& pupil, const MailboxOptions& options)
      : settings_(settings), pupil_(pupil), options_(options), run_(pupil.teach, options.pattern) {}

  void survey(MailStore& store) {
    for (const std::string& user : store.users()) {
      end_if_stopped();
      const auto place =
          static_cast<std::int64_t>(hash_of(store.place_of(user) + '\n' + options_.pattern.user));
      if (!places_.insert(place).second) continue;
      SurveyedMailbox mailbox{&store, user, place,
                              MailboxMemory::from_notes(pupil_.mailbox_notes(place), options_.now)};
      if (options_.again || options_.unwrap) mailbox.memory = {.habits = mailbox.memory.habits};
      try {
        check_user_name(user);
        mailbox.survey(settings_, options_.now, options_.only_settled);
      } catch (const Error& error) {
        complain(user, error);
        continue;
      }
      for (const std::string& problem : mailbox.problems) complain(user, {Fault::io, problem});
      admit(std::move(mailbox));
    }
  }

  // The calibration rests on the latest lessons, and the oldest are the first to go. So the folders take
  // turns, each with the older half of what it has left. Few turns keep the fetches few.
  void teach() {
    cut_down();
    look_for_marks();
    const int last = static_cast<int>(std::bit_width(candidates_ / messages_in_last_turn));
    for (int turn = 0; turn <= last; ++turn) {
      for (SurveyedMailbox& mailbox : mailboxes_) {
        for (SurveyedFolder& folder : mailbox.folders) take_turn(mailbox, folder, turn, last);
      }
    }
    report_.totals = run_.finish();
  }

  MailboxReport conclude() && {
    if (!options_.pattern.dry_run) keep_notes();
    const auto learnt = std::exchange(report_.totals.learnt_by_folder, {});
    for (SurveyedMailbox& mailbox : mailboxes_) {
      report_.coverage.add(mailbox);
      for (SurveyedFolder& folder : mailbox.folders) {
        const auto found = learnt.find(label_of(mailbox, folder));
        if (found == learnt.end() && folder.passed_over.empty()) continue;
        report_.folders.push_back({mailbox.user, folder.folder.name, folder.role,
                                   found == learnt.end() ? PerLabel<std::size_t>{} : found->second,
                                   std::move(folder.passed_over)});
      }
    }
    return std::move(report_);
  }

 private:
  void end_if_stopped() const {
    if (options_.stop.stop_requested()) throw Error(Fault::try_again, "the daemon is stopping");
  }

  void complain(const std::string& user, const Error& error) {
    report_.problems.emplace_back(error.fault(), fmt::format("the mailbox of {}: {}", user, error.what()));
  }

  void admit(SurveyedMailbox mailbox) {
    const bool is_fresh = std::chrono::abs(options_.now - mailbox.memory.saved_at) < notes_refresh;
    if (mailbox.folders.empty() && is_fresh) return report_.coverage.add(mailbox);
    for (const Label label : both_labels) candidates_ += mailbox.candidates(label);
    mailboxes_.push_back(std::move(mailbox));
    // Shares only shrink as more mailboxes come, so the memory need not grow with the store.
    if (candidates_ > 4 * room_) cut_down();
  }

  void cut_down() {
    share_out(mailboxes_, room_);
    candidates_ = std::min(candidates_, room_);
  }

  [[nodiscard]] Tag tag_in(const FetchedMessage& message) const {
    return tag_of(message.start, settings_.verdict_header, settings_.flag_header);
  }

  // Makes a lesson of the message, and says what it teaches.
  Finding interpret(SurveyedMailbox& mailbox, const Candidate& candidate, FetchedMessage& message) const {
    end_if_stopped();
    const Tag tag = tag_in(message);
    mailbox.memory.habits.observe(candidate.sign, tag, candidate.arrived);
    if (options_.unwrap) {
      LessonBuffer unwrapped(Wrappers::all);
      unwrapped.append(message.lesson);
      message.lesson = std::move(unwrapped).take();
    }
    if (!looks_like_mail(message.lesson)) return {not_mail};
    if (skips_wrapped_ && looks_wrapped(message.lesson)) return {unproven_wrapper};
    message.lesson = without_marks(std::move(message.lesson), report_.marks);
    return finding_for(candidate.sign, tag, candidate.arrived, mailbox.memory.habits);
  }

  // Mail that junkd has judged came as new mail will, so an earlier filter's marks are sought in the rest.
  void look_for_marks() {
    PerLabel<std::vector<std::string>> unjudged;
    std::vector<std::string> spam;
    for (const Label label : both_labels) {
      sample(label, [&](const FetchedMessage& message) {
        const std::string start = message.lesson.substr(0, limits::message_headers_size);
        if (!tag_in(message).verdict) unjudged[label].push_back(start);
        if (label == Label::spam) spam.push_back(start);
      });
    }
    report_.marks = find_filter_marks(unjudged, pupil_.explain);
    skips_wrapped_ = mostly_wrapped(spam);
  }

  void sample(Label label, const std::function<void(const FetchedMessage&)>& take) {
    std::size_t all = 0;
    for (const SurveyedMailbox& mailbox : mailboxes_) all += mailbox.candidates(label);
    std::size_t seen = 0;
    for (SurveyedMailbox& mailbox : mailboxes_) {
      for (const SurveyedFolder& folder : mailbox.folders) {
        std::vector<Candidate> chosen;
        std::ranges::copy_if(folder.candidates[label], std::back_inserter(chosen),
                             [&](const Candidate&) { return seen++ % (all / marks_sample_size + 1) == 0; });
        // What fails here is reported when it is its turn.
        fetch(mailbox, folder, chosen, [&](const Candidate& candidate, FetchedMessage message) {
          if (interpret(mailbox, candidate, message).label == label) take(message);
        });
      }
    }
  }

  // A folder with little to give saves it up, but only until the last turn but one.
  void take_turn(SurveyedMailbox& mailbox, SurveyedFolder& folder, int turn, int last) {
    PerLabel<std::size_t> stay;
    std::size_t due = 0;
    for (const Label label : both_labels) {
      const std::size_t left = folder.candidates[label].size();
      if (turn == 0) folder.at_first_turn[label] = left;
      if (turn < last && left > 0) stay[label] = ((folder.at_first_turn[label] - 1) >> (turn + 1)) + 1;
      due += left - stay[label];
    }
    if (due < messages_worth_a_fetch && turn < last - 1) return;
    std::vector<Candidate> chosen;
    for (const Label label : both_labels) {
      for (std::vector<Candidate>& left = folder.candidates[label]; left.size() > stay[label];
           left.pop_back())
        chosen.push_back(std::move(left.back()));
    }
    for (const Candidate& candidate : chosen)
      folder.memory->messages[candidate.position].sign = Sign::not_examined;

    std::size_t received = 0;
    const auto failure =
        fetch(mailbox, folder, chosen, [&](const Candidate& candidate, FetchedMessage message) {
          examine(mailbox, folder, candidate, std::move(message));
          options_.show_progress(read_ + ++received, candidates_);
        });
    // Once for a folder, however many turns it has.
    if (failure && folder.memory->due != Time::min())
      complain(mailbox.user, {failure->fault(), fmt::format("{}: {}", folder.folder.name, failure->what())});
    read_ += chosen.size();
    if (received < chosen.size()) folder.memory->due = Time::min();
  }

  void examine(SurveyedMailbox& mailbox, SurveyedFolder& folder, const Candidate& candidate,
               FetchedMessage message) {
    MailboxMemory& memory = mailbox.memory;
    const Finding finding = interpret(mailbox, candidate, message);
    if (finding.needs_time && settles_at(candidate.arrived) > options_.now) {
      folder.memory->due = std::min(folder.memory->due, settles_at(candidate.arrived));
      ++folder.passed_over[too_recent];
      return;
    }
    folder.memory->messages[candidate.position].sign = finding.label ? Sign::learnt : candidate.sign;
    if (!finding.label) {
      ++folder.passed_over[finding.reason];
      return;
    }
    ++report_.taken[*finding.label][finding.reason];
    ++memory.taken[*finding.label];
    if (finding.label == Label::ham && tag_in(message).is_newsletter) ++memory.newsletters;
    run_.add(candidate.path.empty() ? fmt::format("{} {} {}", mailbox.user, folder.folder.name, candidate.key)
                                    : candidate.path,
             {std::move(message.lesson), finding.label, mailbox.user, finding.ground},
             label_of(mailbox, folder));
  }

  void keep_notes() {
    std::vector<MailboxNotes> notes;
    std::size_t bytes = 0;
    for (SurveyedMailbox& mailbox : mailboxes_) {
      mailbox.memory.saved_at = options_.now;
      notes.push_back({mailbox.place, mailbox.memory.as_notes()});
      bytes += notes.back().content.size();
      if (bytes < notes_per_request && &mailbox != &mailboxes_.back()) continue;
      pupil_.keep(std::exchange(notes, {}));
      bytes = 0;
    }
  }

  const Settings& settings_;
  const Pupil& pupil_;
  const MailboxOptions& options_;
  const std::size_t room_ = std::max<std::size_t>(1, size_limits_for(settings_).inferred_lessons());
  TrainingRun run_;
  std::set<std::int64_t> places_;
  std::list<SurveyedMailbox> mailboxes_;  // whose notes are to be saved
  std::size_t candidates_ = 0;
  std::size_t read_ = 0;
  bool skips_wrapped_ = false;
  MailboxReport report_;
};

}  // namespace

MailboxReport learn_from_mailboxes(std::span<const std::unique_ptr<MailStore>> stores,
                                   const Settings& settings, const Pupil& pupil,
                                   const MailboxOptions& options) {
  MailboxTrainer trainer(settings, pupil, options);
  for (const auto& store : stores) trainer.survey(*store);
  trainer.teach();
  return std::move(trainer).conclude();
}

}  // namespace junkd
