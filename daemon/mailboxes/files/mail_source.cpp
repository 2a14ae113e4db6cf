#include "daemon/mailboxes/files/mail_source.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "core/ascii.hpp"
#include "core/text_file.hpp"
#include "daemon/mailboxes/files/folder_role.hpp"
#include "daemon/mailboxes/files/foreign_formats.hpp"
#include "daemon/mailboxes/files/mail_file.hpp"
#include "daemon/mailboxes/files/mbox.hpp"
#include "daemon/net/parallel.hpp"

namespace junkd {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_index = 1U << 30U;
constexpr int deepest_folder = 20;

File standard_input() { return {::dup(STDIN_FILENO), "standard input"}; }

FoundMail join(std::vector<FoundMail> parts) {
  FoundMail whole;
  for (FoundMail& part : parts) {
    std::ranges::move(part.messages, std::back_inserter(whole.messages));
    std::ranges::move(part.skipped, std::back_inserter(whole.skipped));
  }
  return whole;
}

FoundMail skip(const std::string& path, std::string_view reason) {
  return {.skipped = {{path, std::string(reason)}}};
}

// The same for every spelling of a path. One that cannot be resolved will fail to open, or is a pipe.
std::string real_path(const fs::path& path) {
  std::error_code failure;
  const fs::path real = path == "-" ? path : fs::canonical(path, failure);
  return failure ? path : real;
}

class Search {
 public:
  Search(const std::vector<MailPath>& paths, bool sorted)
      : paths_(paths), sorted_(sorted), real_(paths.size()) {
    if (!sorted) return;
    for_each_in_parallel(paths.size(), [&](std::size_t i) { real_[i] = real_path(paths[i].path); });
    for (std::size_t i = 0; i < paths.size(); ++i) {
      std::size_t& winner = named_.try_emplace(real_[i], i).first->second;
      if (paths[i].label == Label::spam) winner = i;
    }
  }

  FoundMail run() {
    std::vector<FoundMail> parts(paths_.size());
    for_each_in_parallel(paths_.size(), [&](std::size_t i) {
      if (!sorted_ || named_.at(real_[i]) == i) parts[i] = find_at(paths_[i], real_[i]);
    });
    return join(std::move(parts));
  }

 private:
  struct Folder {
    fs::path path;
    std::string real;
    Label label = Label::ham;
    int depth = 0;
  };

  FoundMail find_at(const MailPath& named, const std::string& real) {
    const File file = named.path == "-" ? standard_input() : File(named.path, O_RDONLY);
    struct stat status{};
    if (::fstat(file.descriptor(), &status) != 0) throw file_error("read", file.path());
    if (S_ISDIR(status.st_mode)) return find_in_folder({named.path, real, named.label});
    if (S_ISCHR(status.st_mode) && named.path != "-" && named.path != "/dev/null") {
      throw Error(Fault::bad_data, fmt::format("{} is a device, not mail", named.path));
    }
    StoredMessage whole{.path = named.path, .label = named.label, .named = true};
    if (named.path == "-" || !S_ISREG(status.st_mode)) {
      UnpackedFile pipe(file);
      whole.copy = copy_in_memory(pipe);
    }
    return {files_.messages_in(whole.copy ? *whole.copy : file, whole)};
  }

  FoundMail find_in_folder(const Folder& folder) {
    std::error_code failure;
    std::vector<fs::directory_entry> entries(fs::directory_iterator(folder.path, failure), {});
    errno = failure.value();
    if (failure) throw file_error("read the folder", folder.path);
    std::ranges::sort(entries, {}, [](const fs::directory_entry& entry) -> const std::string& {
      return entry.path().native();
    });

    const auto holds_messages = [](const fs::directory_entry& entry) {
      return (entry.path().filename() == "cur" || entry.path().filename() == "new") && entry.is_directory();
    };
    const bool maildir = std::ranges::any_of(entries, holds_messages);
    std::vector<FoundMail> parts(entries.size());
    for_each_in_parallel(entries.size(), [&](std::size_t i) {
      const fs::directory_entry& entry = entries[i];
      const std::string name = entry.path().filename();
      const Folder inner{entry.path(), entry.is_symlink() ? real_path(entry) : folder.real + '/' + name,
                         folder.label, folder.depth + 1};
      if (named_.contains(inner.real)) return;
      if (maildir && holds_messages(entry)) {
        parts[i] = find_in_folder(inner);
      } else if (maildir && entry.is_directory() && name != "tmp") {
        parts[i] = pass_over(inner, "a subfolder of a Maildir, which must be named itself");
      } else if (!maildir) {
        parts[i] = name.starts_with('.') ? pass_over(inner, "hidden") : find_in_entry(entry, inner);
      }
    });
    return join(std::move(parts));
  }

  FoundMail find_in_entry(const fs::directory_entry& entry, const Folder& place) try {
    const fs::path& path = entry.path();
    const auto is_bin = [&] {
      const FolderRole role = role_of(path.filename().native());
      return sorted_ && place.label == Label::ham && (role == FolderRole::junk || role == FolderRole::trash);
    };
    constexpr std::string_view bin = "a folder for junk or trash, so not good mail";
    if (entry.is_directory()) {
      if (entry.is_symlink() || place.depth > deepest_folder)
        return pass_over(place, "a linked or very deep folder");
      if (path.filename() == "dbox-Mails") return skip(path, dbox_format);
      return is_bin() ? pass_over(place, bin) : find_in_folder(place);
    }
    if (!entry.is_regular_file()) return skip(path, "not a regular file");
    FoundMail found{files_.messages_in(File(path, O_RDONLY), {path, place.label})};
    const StoredMessage& first = found.messages.front();
    if (!first.problem.empty()) return skip(path, entry.file_size() == 0 ? "empty" : first.problem);
    // A single message is often saved under its subject, which says nothing of its folder.
    const bool is_folder = first.number > 0 || (first.from_mbox && !path.has_extension());
    return is_folder && is_bin() ? skip(path, bin) : found;
  } catch (const fs::filesystem_error&) {
    return skip(entry.path(), unreadable);
  } catch (const Error& error) {
    if (error.fault() == Fault::cannot_create) throw;
    return {.skipped = {skipped_for(entry.path(), error)}};
  }

  // Says nothing of a folder of which a part was named.
  [[nodiscard]] FoundMail pass_over(const Folder& folder, std::string_view reason) const {
    const auto below = named_.lower_bound(folder.real + '/');
    if (below != named_.end() && below->first.starts_with(folder.real + '/')) return {};
    return skip(folder.path, reason);
  }

  const std::vector<MailPath>& paths_;
  bool sorted_;
  std::vector<std::string> real_;             // of each path, if sorted
  std::map<std::string, std::size_t> named_;  // which of the paths speaks for a real one
  MailFiles files_{sorted_ ? MailFiles::Splitting::eager : MailFiles::Splitting::usual};
};

}  // namespace

FoundMail find_mail(const std::vector<MailPath>& paths) { return Search(paths, false).run(); }

FoundMail find_sorted_mail(const std::vector<MailPath>& paths) { return Search(paths, true).run(); }

std::vector<MailPath> read_index(const fs::path& index) {
  const std::string text = read_text_file(index, largest_index);
  std::vector<MailPath> paths;
  std::size_t number = 0;
  for (const std::string_view written : lines_of(text)) {
    ++number;
    const std::string_view line = ascii::trim(written);
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t gap = std::min(line.find_first_of(" \t"), line.size());
    const std::string label = ascii::lower(line.substr(0, gap));
    const std::string_view path = ascii::trim(line.substr(gap));
    if ((label != "spam" && label != "ham") || path.empty()) {
      throw Error(Fault::bad_data, fmt::format("{}:{}: expected 'spam PATH' or 'ham PATH', not '{}'",
                                               index.native(), number, ascii::printable(line.substr(0, 60))));
    }
    paths.push_back({index.parent_path() / path, label == "spam" ? Label::spam : Label::ham});
  }
  if (paths.empty()) throw Error(Fault::bad_data, fmt::format("{} lists no message", index.native()));
  return paths;
}

std::variant<std::string, FoundMail> read_standard_input(Extent extent) {
  const File input = standard_input();
  UnpackedFile pipe(input);
  if (extent == Extent::whole || MboxScanner::form_of(pipe.start()) == MboxScanner::Form::message)
    return read_message(pipe, extent);
  const StoredMessage whole{.path = "-", .named = true, .copy = copy_in_memory(pipe)};
  return FoundMail{MailFiles(MailFiles::Splitting::wary).messages_in(*whole.copy, whole)};
}

std::string read_one_from_standard_input() { return read_message(standard_input(), Extent::what_is_read); }

std::string describe(const std::vector<SkippedFile>& skipped) {
  constexpr std::size_t examples = 3;
  std::map<std::string_view, std::vector<std::string>> paths_by_reason;
  for (const SkippedFile& file : skipped) paths_by_reason[file.reason].push_back(ascii::printable(file.path));
  std::string text;
  for (auto& [reason, paths] : paths_by_reason) {
    const std::size_t count = paths.size();
    paths.resize(std::min(count, examples));
    text += fmt::format("Skipped {} ({}): {}{}\n", count, reason, fmt::join(paths, ", "),
                        count > examples ? ", ..." : "");
  }
  return text;
}

}  // namespace junkd
