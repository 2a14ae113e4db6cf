#include "daemon/cli/sorted_mail.hpp"

#include <algorithm>

#include "core/mail/limits.hpp"
#include "core/mail/report_wrapper.hpp"
#include "daemon/mailboxes/files/sorted_folders.hpp"
#include "daemon/net/parallel.hpp"

namespace junkd::cli {
namespace {

FoundMail labelled_mail(const Arguments& arguments) {
  std::vector<MailPath> paths;
  paths.reserve(arguments.ham.size() + arguments.spam.size());
  for (const std::string& path : arguments.ham) paths.push_back({path, Label::ham});
  for (const std::string& path : arguments.spam) paths.push_back({path, Label::spam});
  return paths.empty() || !arguments.index.empty() ? named_mail(arguments) : find_sorted_mail(paths);
}

std::vector<std::string> sample_of(const SortedMail& mail, Label label) {
  std::vector<const StoredMessage*> all;
  for (const StoredMessage& message : mail.messages) {
    if (message.label == label) all.push_back(&message);
  }
  std::vector<std::string> sample(std::min(all.size(), marks_sample_size));
  for_each_in_parallel(sample.size(), [&](std::size_t i) {
    const auto lesson = mail.read(*all[i * all.size() / sample.size()]);
    if (const auto* text = std::get_if<std::string>(&lesson))
      sample[i] = text->substr(0, limits::message_headers_size);
  });
  return sample;
}

}  // namespace

void SortedMail::find_marks(const std::function<Explanation(std::string_view)>& explain) {
  const PerLabel<std::vector<std::string>> sample{sample_of(*this, Label::ham),
                                                  sample_of(*this, Label::spam)};
  marks = find_filter_marks(sample, explain);
  skips_wrapped = mostly_wrapped(sample.spam);
}

std::variant<std::string, SkippedFile> SortedMail::read(const StoredMessage& message) const {
  try {
    std::string lesson = message.read(extent);
    if (skips_wrapped && looks_wrapped(lesson))
      return SkippedFile{message.name(), std::string(unproven_wrapper)};
    return without_marks(std::move(lesson), marks);
  } catch (const Error& error) {
    return skipped_for(message.name(), error);
  }
}

SortedMail sorted_mail(const Arguments& arguments, const Settings& settings) {
  FoundMail found = labelled_mail(arguments);
  std::optional<std::string> problem;
  for (const StoredMessage& message : found.messages) {
    if (message.problem.empty()) continue;
    found.skipped.push_back({message.path, std::string(message.problem)});
    problem = message.complaint();
  }
  std::erase_if(found.messages, [](const StoredMessage& message) { return !message.problem.empty(); });
  SortedMail mail =
      arguments.index.empty()
          ? SortedMail{lessons_from_folders(std::move(found), settings.verdict_header, time_now()), problem}
          : SortedMail{without_discarded(std::move(found), [](const StoredMessage& it) { return it.named; })};
  if (arguments.unwrap) mail.extent = Extent::vouched_lesson;
  return mail;
}

}  // namespace junkd::cli
