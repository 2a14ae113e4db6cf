#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <span>

#include "core/learning/mixing.hpp"
#include "daemon/cli/commands.hpp"
#include "daemon/cli/progress.hpp"
#include "daemon/doors/control/client.hpp"
#include "daemon/net/parallel.hpp"

namespace junkd::cli {
namespace {

// Each request is one transaction, during which feedback waits.
constexpr std::size_t messages_per_read = 128;
constexpr std::size_t messages_per_request = 1024;
constexpr std::size_t bytes_per_request = 8U << 20U;

// Reads messages a little ahead of need, on all cores, and hands them out in requests.
class RequestReader {
 public:
  explicit RequestReader(std::span<const StoredMessage> messages) : unread_(messages) {}

  TeachRequest next() {
    TeachRequest request{.training = true};
    for (std::size_t bytes = 0;
         bytes < bytes_per_request && request.items.size() < messages_per_request && has_more();) {
      bytes += request.items.emplace_back(std::move(ready_.back())).message.size();
      ready_.pop_back();
    }
    request.more_follows = has_more();
    return request;
  }

  std::vector<SkippedFile> unreadable;

 private:
  bool has_more() {
    while (ready_.empty() && !unread_.empty()) {
      const auto some = unread_.first(std::min(messages_per_read, unread_.size()));
      unread_ = unread_.subspan(some.size());
      std::vector<TeachRequest::Item> items(some.size());
      for_each_in_parallel(some.size(), [&](std::size_t i) {
        try {
          items[i] = {some[i].read(), some[i].label};
        } catch (const Error&) {
          items[i].label.reset();  // as when a mail client has renamed it since
        }
      });
      for (std::size_t i = some.size(); i-- > 0;) {
        if (items[i].label) {
          ready_.push_back(std::move(items[i]));
        } else {
          unreadable.push_back({some[i].name(), "cannot be read"});
        }
      }
    }
    return !ready_.empty();
  }

  std::span<const StoredMessage> unread_;
  std::vector<TeachRequest::Item> ready_;  // last first
};

struct Summary {
  std::int64_t batch = 0;
  PerLabel<std::size_t> learnt;
  std::size_t known = 0;
  std::size_t relabelled = 0;

  void add(const TeachRequest& request, const TeachReport& report) {
    batch = report.batch;
    for (std::size_t i = 0; i < report.items.size(); ++i) {
      const LessonOutcome outcome = report.items[i].outcome;
      ++(outcome == LessonOutcome::already_known ? known : learnt[*request.items[i].label]);
      if (outcome == LessonOutcome::relabelled) ++relabelled;
    }
  }
  [[nodiscard]] std::size_t total() const { return learnt.ham + learnt.spam + known; }
};

Summary teach_all(Client& client, RequestReader& reader, const std::string& user, const Progress& progress) {
  Summary summary;
  for (TeachRequest request = reader.next(); !request.items.empty();) {
    // Learning is mostly one thread's work, so the next request is read meanwhile.
    auto next = std::async(std::launch::async, [&] { return reader.next(); });
    request.user = user;
    request.batch = summary.batch;
    try {
      summary.add(request, client.teach(request));
    } catch (const Error& error) {
      if (summary.total() == 0) throw;
      throw Error(error.fault(),
                  fmt::format("{}; the first {} messages are learnt, and it is safe to run this again",
                              error.what(), summary.total()));
    }
    progress.show(summary.total());
    request = next.get();
  }
  return summary;
}

}  // namespace

int train(const Arguments& arguments) {
  const Settings settings = load_settings(arguments.settings);
  FoundMail found = named_mail(arguments);
  PerLabel<std::vector<StoredMessage>> sorted;
  std::string named_but_not_mail;
  for (StoredMessage& message : found.messages) {
    if (message.is_mail) {
      sorted[message.label].push_back(std::move(message));
      continue;
    }
    found.skipped.push_back({message.path, "not mail"});
    if (arguments.index.empty()) named_but_not_mail = message.path;
  }
  const std::vector<StoredMessage> messages = mix_classes(std::move(sorted));
  if (messages.empty()) {
    fmt::print("{}", describe(found.skipped));
    throw Error(Fault::bad_data, named_but_not_mail.empty() ? "there is no mail to learn in what was named"
                                                            : named_but_not_mail + " is not mail");
  }

  Client client(settings, Service::Role::writer);
  RequestReader reader(messages);
  const Summary summary = teach_all(client, reader, arguments.user.value_or(""), Progress(messages.size()));
  std::ranges::move(reader.unreadable, std::back_inserter(found.skipped));

  fmt::print("Learnt {} spam and {} ham as batch {}.\n", summary.learnt.spam, summary.learnt.ham,
             summary.batch);
  if (summary.relabelled > 0) fmt::print("Of those, {} had the other label before.\n", summary.relabelled);
  if (summary.known > 0) fmt::print("Skipped {} (already learnt).\n", summary.known);
  fmt::print("{}", describe(found.skipped));
  const Status status = client.status();
  fmt::print("The model has {} spam and {} ham lessons, and is {}.\n", status.spam_lessons,
             status.ham_lessons, status.ready ? "ready" : "not ready: it " + status.lacks);
  if (!named_but_not_mail.empty())
    throw Error(Fault::bad_data, named_but_not_mail + " is not mail; the rest was learnt");
  return EX_OK;
}

}  // namespace junkd::cli
