#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <future>
#include <map>
#include <span>

#include "daemon/cli/progress.hpp"
#include "daemon/cli/sorted_mail.hpp"
#include "daemon/cli/train_report.hpp"
#include "daemon/doors/control/client.hpp"
#include "daemon/mailboxes/sorted_folders.hpp"
#include "daemon/net/parallel.hpp"

namespace junkd::cli {
namespace {

// Each request is one transaction, during which feedback waits.
constexpr std::size_t messages_per_read = 128;
constexpr std::size_t messages_per_request = 1024;
constexpr std::size_t bytes_per_request = 8U << 20U;

struct Portion {
  TeachRequest request{.training = true};
  std::vector<const StoredMessage*> sources;  // of its items
};

// Reads messages a little ahead of need, on all cores, and hands them out in requests. Reading ahead is also
// how a request is known to be the last, even if the files after it have gone.
class RequestReader {
 public:
  explicit RequestReader(std::span<const StoredMessage> messages) : unread_(messages) {}

  Portion next() {
    Portion portion;
    for (std::size_t bytes = 0;
         bytes < bytes_per_request && portion.sources.size() < messages_per_request && has_more();) {
      auto& [source, message] = ready_.back();
      bytes += message.size();
      portion.request.items.push_back({std::move(message), source->label});
      portion.sources.push_back(source);
      ready_.pop_back();
    }
    portion.request.more_follows = has_more();
    return portion;
  }

  std::vector<SkippedFile> unreadable;

 private:
  bool has_more() {
    while (ready_.empty() && !unread_.empty()) {
      const auto some = unread_.first(std::min(messages_per_read, unread_.size()));
      unread_ = unread_.subspan(some.size());
      std::vector<std::optional<std::string>> messages(some.size());
      for_each_in_parallel(some.size(), [&](std::size_t i) { messages[i] = some[i].try_to_read(); });
      for (std::size_t i = some.size(); i-- > 0;) {
        if (auto& message = messages[i]) {
          ready_.emplace_back(&some[i], std::move(*message));
        } else {
          unreadable.push_back(some[i].as_unreadable());
        }
      }
    }
    return !ready_.empty();
  }

  std::span<const StoredMessage> unread_;
  std::vector<std::pair<const StoredMessage*, std::string>> ready_;  // last first
};

using Taught = std::vector<std::pair<MessageId, const StoredMessage*>>;

// A suspect from an earlier run has no path, and one with several copies has each of theirs.
std::vector<TrainReport::NamedSuspect> name_suspects(std::span<const Suspect> suspects,
                                                     const Taught& taught) {
  std::map<std::pair<MessageId, Label>, double> posteriors;
  for (const Suspect& suspect : suspects) posteriors[{suspect.message, suspect.label}] = suspect.posterior;
  std::vector<TrainReport::NamedSuspect> named;
  for (const auto& [id, source] : taught) {
    if (const auto found = posteriors.find({id, source->label}); found != posteriors.end())
      named.push_back({source->name(), source->label, found->second});
  }
  std::ranges::sort(named, {}, [](const TrainReport::NamedSuspect& suspect) {
    const double belief = suspect.label == Label::spam ? suspect.posterior : 1 - suspect.posterior;
    return std::pair(belief, std::string_view(suspect.path));
  });
  return named;
}

TeachReport teach(Client& client, const TeachRequest& request, std::size_t taught_before) {
  try {
    return client.teach(request);
  } catch (const Error& error) {
    if (taught_before == 0) throw;
    throw Error(error.fault(),
                fmt::format("{}; the first {} messages are learnt, and it is safe to run this again",
                            error.what(), taught_before));
  }
}

TrainReport teach_all(Client& client, SortedMail mail, const std::string& user) {
  const Progress progress(mail.messages.size());
  RequestReader reader(mail.messages);
  TrainReport report{.skipped = std::move(mail.skipped)};
  Taught taught;
  for (Portion portion = reader.next(); !portion.sources.empty();) {
    // Learning is mostly one thread's work, so the next request is read meanwhile.
    auto next = std::async(std::launch::async, [&] { return reader.next(); });
    portion.request.user = user;
    portion.request.batch = report.batch.value_or(0);
    const TeachReport reply = teach(client, portion.request, taught.size());
    report.batch = reply.batch;
    report.expired += reply.expired;
    for (std::size_t i = 0; i < reply.items.size(); ++i) {
      const LessonOutcome outcome = reply.items[i].outcome;
      ++(outcome == LessonOutcome::already_known ? report.known : report.learnt[portion.sources[i]->label]);
      if (outcome == LessonOutcome::relabelled) ++report.relabelled;
      taught.emplace_back(reply.items[i].message, portion.sources[i]);
    }
    if (!portion.request.more_follows) report.suspects = name_suspects(reply.suspects, taught);
    progress.show(taught.size());
    portion = next.get();
  }
  std::ranges::move(reader.unreadable, std::back_inserter(report.skipped));
  report.model = client.status();
  return report;
}

}  // namespace

int train(const Arguments& arguments) {
  const Settings settings = load_settings(arguments.settings);
  SortedMail mail = sorted_mail(arguments, settings);
  const std::optional<std::string> not_mail = mail.not_mail;
  // A mailbox that nobody has opened yet is no mistake.
  if (mail.messages.empty() &&
      std::ranges::count(mail.skipped, unread_where_delivered, &SkippedFile::reason) == 0) {
    std::fputs(describe(mail.skipped).c_str(), arguments.json ? stderr : stdout);
    throw Error(Fault::bad_data,
                not_mail ? *not_mail + " is not mail" : "there is no mail to learn in what was named");
  }

  Client client(settings, Service::Role::writer);
  const TrainReport report = teach_all(client, std::move(mail), arguments.user.value_or(""));
  fmt::print("{}", arguments.json ? train_report_json(report)
                                  : train_report_text(report, arguments.user.has_value()));
  if (not_mail) throw Error(Fault::bad_data, *not_mail + " is not mail; the rest was learnt");
  return EX_OK;
}

}  // namespace junkd::cli
