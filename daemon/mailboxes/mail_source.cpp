#include "daemon/mailboxes/mail_source.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "core/ascii.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/message_buffer.hpp"
#include "core/text_file.hpp"
#include "daemon/mailboxes/mbox.hpp"
#include "daemon/net/parallel.hpp"

namespace junkd {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t piece_size = 64U << 10U;
constexpr std::size_t first_look_size = 8U << 10U;
constexpr std::size_t largest_index = 1U << 30U;
constexpr int deepest_folder = 20;
constexpr const char* unreadable = "cannot be read";

// Calls `take` with each piece of the next `size` bytes.
void read_pieces(const File& file, std::size_t size, const auto& take) {
  std::string piece;
  for (bool more = true; more && size > 0; size -= piece.size()) {
    piece.clear();
    const std::size_t wanted = std::min(size, piece_size);
    more = file.read(piece, wanted) == wanted;
    take(std::string_view(piece));
  }
}

File standard_input() { return {::dup(STDIN_FILENO), "standard input"}; }

std::shared_ptr<const File> copy_of_pipe(const File& pipe) {
  auto copy = std::make_shared<const File>(::memfd_create("mail", MFD_CLOEXEC), pipe.path());
  read_pieces(pipe, std::numeric_limits<std::size_t>::max(),
              [&](std::string_view piece) { copy->write(piece); });
  copy->seek(0);
  return copy;
}

FoundMail join(std::vector<FoundMail> parts) {
  FoundMail whole;
  for (FoundMail& part : parts) {
    std::ranges::move(part.messages, std::back_inserter(whole.messages));
    std::ranges::move(part.skipped, std::back_inserter(whole.skipped));
  }
  return whole;
}

FoundMail skip(const std::string& path, const char* reason) { return {.skipped = {{path, reason}}}; }

FoundMail find_in_file(const File& file, StoredMessage whole, bool may_be_mbox) {
  std::string start;
  const bool more = file.read(start, first_look_size) == first_look_size;
  whole.from_mbox = may_be_mbox && MboxScanner::starts_mbox(start);
  if (!whole.from_mbox) {
    // One long header may fill the first look.
    if (more && !looks_like_mail(without_leading_blanks(start))) file.read(start, piece_size);
    whole.is_mail = looks_like_mail(without_leading_blanks(start));
    return {.messages = {std::move(whole)}};
  }
  MboxScanner scanner;
  const auto scan = [&](std::string_view piece) { scanner.feed(piece); };
  scan(start);
  if (more) read_pieces(file, whole.size, scan);
  const std::vector<std::size_t>& starts = scanner.starts();
  whole.is_mail = starts.size() > 1 || looks_like_mail(without_leading_blanks(start));
  FoundMail found{.messages = std::vector(starts.size(), whole)};
  for (std::size_t i = 0; starts.size() > 1 && i < starts.size(); ++i) {
    found.messages[i].number = i + 1;
    found.messages[i].offset = starts[i];
    if (i + 1 < starts.size()) found.messages[i].size = starts[i + 1] - starts[i];
  }
  return found;
}

FoundMail find_in_folder(const fs::path& folder, Label label, int depth);

FoundMail find_in_entry(const fs::directory_entry& entry, Label label, int depth) {
  const std::string& path = entry.path();
  try {
    if (entry.is_directory() && (entry.is_symlink() || depth > deepest_folder)) {
      return skip(path, "a linked or very deep folder");
    }
    if (entry.is_directory()) return find_in_folder(entry.path(), label, depth + 1);
    if (!entry.is_regular_file()) return skip(path, "not a regular file");
    const fs::path parent = entry.path().parent_path().filename();
    const bool in_maildir = parent == "cur" || parent == "new";
    FoundMail found = find_in_file(File(entry.path(), O_RDONLY), {path, label}, !in_maildir);
    if (found.messages.front().is_mail) return found;
    return skip(path, entry.file_size() == 0 ? "empty" : "not mail");
  } catch (const std::runtime_error&) {
    return skip(path, unreadable);
  }
}

FoundMail find_in_folder(const fs::path& folder, Label label, int depth) {
  std::error_code failure;
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder, failure), {});
  errno = failure.value();
  if (failure) throw file_error("read the folder", folder);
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
    if (maildir && holds_messages(entry)) {
      parts[i] = find_in_folder(entry.path(), label, depth + 1);
    } else if (maildir && entry.is_directory() && name != "tmp") {
      parts[i] = skip(entry.path(), "a subfolder of a Maildir, which must be named itself");
    } else if (!maildir) {
      parts[i] = name.starts_with('.') ? skip(entry.path(), "hidden") : find_in_entry(entry, label, depth);
    }
  });
  return join(std::move(parts));
}

FoundMail find_at(const MailPath& named) {
  const File file = named.path == "-" ? standard_input() : File(named.path, O_RDONLY);
  struct stat status{};
  if (::fstat(file.descriptor(), &status) != 0) throw file_error("read", file.path());
  if (S_ISDIR(status.st_mode)) return find_in_folder(named.path, named.label, 0);
  StoredMessage whole{named.path, named.label};
  if (S_ISCHR(status.st_mode) && named.path != "-" && named.path != "/dev/null") {
    throw Error(Fault::bad_data, fmt::format("{} is a device, not mail", named.path));
  }
  if (named.path == "-" || !S_ISREG(status.st_mode)) whole.copy = copy_of_pipe(file);
  return find_in_file(whole.copy ? *whole.copy : file, whole, true);
}

}  // namespace

FoundMail find_mail(const std::vector<MailPath>& paths) {
  std::vector<FoundMail> parts(paths.size());
  for_each_in_parallel(paths.size(), [&](std::size_t i) { parts[i] = find_at(paths[i]); });
  return join(std::move(parts));
}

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

std::string read_standard_input(Extent extent) { return read_message(standard_input(), extent); }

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
