#include "daemon/mailboxes/stores/maildir_store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <unordered_map>

#include "core/mail/text_search.hpp"
#include "core/text_file.hpp"
#include "daemon/mailboxes/files/folder_role.hpp"
#include "daemon/mailboxes/stores/doveconf.hpp"
#include "daemon/net/program.hpp"

namespace junkd::maildir {
namespace {

constexpr int deepest_level = 16;  // of a Maildir below the source, and of a folder in its Maildir
constexpr int deepest_reported_link = 2;
constexpr std::string_view link_reason = "a symbolic link, which is followed only if it is named itself";
constexpr auto message_directories = std::to_array<const char*>({"new", "cur"});  // as messages move

// Calls `visit` with the name of each directory in `directory`, in order, and `on_link` for each link.
void for_each_directory(const Directory& directory, const std::function<void(const std::string&)>& visit,
                        const std::function<void(const std::string&)>& on_link) {
  std::map<std::string, bool> is_link;
  directory.list([&](const dirent& entry) {
    const auto status = entry.d_type == DT_REG ? std::nullopt : directory.status_of(entry.d_name);
    if (status && (S_ISDIR(status->st_mode) || S_ISLNK(status->st_mode)))
      is_link[entry.d_name] = S_ISLNK(status->st_mode);
  });
  for (const auto& [name, link] : is_link) (link ? on_link : visit)(name);
}

bool holds_messages(const Directory& directory) {
  return directory.has_directory("cur") || directory.has_directory("new");
}

// Some layouts have the Inbox beside the other folders. In small letters, it would be a user's name.
bool is_mailbox(const Directory& directory) {
  return directory.has_directory("cur") ||
         std::ranges::any_of(std::array{"INBOX", "Inbox", ".INBOX"}, [&](auto name) {
           const auto inbox = directory.has_directory(name) ? directory.enter(name) : std::nullopt;
           return inbox && holds_messages(*inbox);
         });
}

// Whether a directory's name shows it to be one of a mailbox's folders, and not the mailbox.
bool is_named_as_folder(const std::string& name) {
  if (is_one_of(name, std::to_array<std::string_view>({".maildir", ".mail"}))) return false;
  const FolderRole role = role_of(folder_name(name));
  return name.starts_with('.') || (role != FolderRole::unknown && !holds_good_mail(role));
}

// Empty while another change could still come with the same time.
std::string stamp_of(const Directory& folder) {
  std::string stamp;
  for (const char* name : message_directories) {
    const auto status = folder.status_of(name);
    if (!status) continue;
    if (std::abs(std::time(nullptr) - status->st_ctime) <= clock_grain) return "";
    stamp += fmt::format("{} {}.{} ", status->st_ino, status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
  }
  return stamp;
}

// What each letter in a file's name stands for. Dovecot lists its keywords as "0 $Junk" for the letter a.
std::map<char, std::string> flag_names(const Directory& folder) {
  std::map<char, std::string> names = {
      {'D', "\\Draft"}, {'F', "\\Flagged"}, {'R', "\\Answered"}, {'S', "\\Seen"}, {'T', "\\Deleted"}};
  std::string text;
  if (const auto file = folder.open_file("dovecot-keywords")) file->read(text, 64U << 10U);
  for (std::string_view line : lines_of(text)) {
    const std::string_view digits = take_until(line, ' ');
    unsigned number = 0;
    if (std::from_chars(digits.begin(), digits.end(), number).ec == std::errc() && number < 26)
      names[static_cast<char>('a' + number)] = ascii::trim(line).substr(0, 64);
  }
  return names;
}

void for_each_message(
    const Directory& folder,
    const std::function<void(const Directory&, const char* part, const char* file)>& visit) {
  for (const char* part : message_directories) {
    const auto directory = folder.enter(part);
    if (!directory) continue;
    directory->list([&](const dirent& entry) {
      if (entry.d_name[0] != '.') visit(*directory, part, entry.d_name);
    });
  }
}

// Without what depends on the namespace and the layout.
std::string plain_name(std::string name) {
  std::ranges::replace(name, '/', '.');
  return name.starts_with("INBOX.") ? name.substr(name.find('.') + 1) : name;
}

// They are not on the disk, but in Dovecot's settings. None if this account cannot ask for those here.
std::map<std::string, std::string> special_uses_in_dovecot() {
  const auto path = find_program("doveconf");
  if (!path) return {};
  Program program(*path, {"-n"});
  std::string settings;
  program.output().read(settings, 16U << 20U);
  if (program.finish()) return {};
  return doveconf::folders_in(doveconf::parse(settings)).special_use;
}

class MaildirStore final : public MailStore {
 public:
  explicit MaildirStore(const std::map<std::string, std::string>& special_use = {}) {
    for (const auto& [name, use] : special_use) special_use_[plain_name(name)] = use;
  }

  void add(const Location& maildir) {
    const std::filesystem::path path = maildir.path();
    maildirs_[user_of(is_named_as_folder(path.filename()) ? path.parent_path() : path)].push_back(maildir);
  }

  void search(const Directory& directory, const Location& location, int level) {
    const std::string name = location.path().filename();
    if (is_mailbox(directory)) {
      // The mailbox spam@example.org holds users' reports, or whatever else.
      if (level == 0 || name.starts_with('.') || !is_named_as_folder(name)) return add(location);
      return skip(location, "named like Junk, Trash or Sent, but in no mailbox");
    }
    if (Directory::open(location.trusted, location.rest / "mailboxes/INBOX/dbox-Mails"))
      return skip(location, "in Dovecot's own format: use --mailboxes dovecot");
    // Hidden folders hold caches and snapshots.
    if (level == deepest_level || (level > 0 && name.starts_with('.'))) return;
    for_each_directory(
        directory,
        [&](const std::string& inner) {
          try {
            if (const auto entered = directory.enter(inner)) search(*entered, location / inner, level + 1);
          } catch (const Error&) {
            skip(location / inner, "this account may not read it");
          }
        },
        [&](const std::string& link) {
          if (level <= deepest_reported_link) skip(location / link, link_reason);
        });
  }

  std::vector<std::string> users() override {
    std::vector<std::string> names;
    names.reserve(maildirs_.size());
    for (const auto& [user, maildirs] : maildirs_) names.push_back(user);
    return names;
  }

  std::string place_of(const std::string& user) override { return maildirs_.at(user).front().path(); }

  std::vector<Folder> folders(const std::string& user) override {
    std::vector<Folder> found;
    for (const Location& maildir : maildirs_.at(user)) {
      const std::string own = maildir.path().filename();
      if (const auto directory = Directory::open(maildir.trusted, maildir.rest))
        find_folders(*directory, maildir, is_named_as_folder(own) ? folder_name(own) : "", 0, found);
    }
    return found;
  }

  std::vector<Entry> entries(const std::string& /*user*/, const Folder& folder) override {
    std::vector<Entry> entries;
    const auto directory = open(folder);
    if (!directory) return entries;
    const std::map<char, std::string> names = flag_names(*directory);
    for_each_message(*directory, [&](const Directory& holder, std::string_view part, std::string_view file) {
      const auto status = holder.status_of(std::string(file));
      if (!status || !S_ISREG(status->st_mode) || entries.size() > most_messages_in_mailbox) return;
      Entry& entry = entries.emplace_back(Entry{.key = std::string(unique_name(file)),
                                                .arrived = time_of(status->st_mtime),
                                                .path = fmt::format("{}/{}/{}", folder.handle, part, file)});
      if (part == "new") entry.flags.emplace_back("\\Recent");
      for (const char letter : flag_letters(file)) {
        if (const auto name = names.find(letter); name != names.end()) entry.flags.push_back(name->second);
      }
    });
    return entries;
  }

  void fetch(const std::string& /*user*/, const Folder& folder, std::span<const std::string> keys,
             const Receiver& receive) override {
    const auto directory = open(folder);
    if (!directory) return;
    // A message may have been renamed since it was listed.
    std::unordered_map<std::string_view, std::pair<const char*, std::string>> files;
    for (const std::string& key : keys) files[key];
    for_each_message(*directory, [&](const Directory&, const char* part, const char* file) {
      if (const auto wanted = files.find(unique_name(file)); wanted != files.end())
        wanted->second = {part, file};
    });
    std::vector<Error> failures;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const auto& [part, file] = files.at(keys[i]);
      std::optional<FetchedMessage> message;
      try {
        const auto holder = file.empty() ? std::nullopt : directory->enter(part);
        if (const auto opened = holder ? holder->open_file(file) : std::nullopt) {
          std::string start = read_message(*opened, Extent::headers);
          opened->seek(0);
          message = {read_message(*opened, Extent::lesson), std::move(start)};
        }
      } catch (const Error& error) {
        failures.push_back(error);
      }
      if (message) receive(i, std::move(*message));
    }
    if (failures.empty()) return;
    throw Error(failures.front().fault(), fmt::format("{} of its messages cannot be read: {}",
                                                      failures.size(), failures.front().what()));
  }

  [[nodiscard]] std::vector<SkippedFile> skipped() const override { return skipped_; }

 private:
  // Users can set a file's time to anything.
  static Time time_of(std::time_t seconds) {
    return Time(std::chrono::seconds(std::clamp<std::time_t>(seconds, 0, std::time(nullptr))));
  }

  void skip(const Location& location, std::string_view reason) {
    skipped_.push_back({location.path(), std::string(reason)});
  }

  [[nodiscard]] std::optional<Directory> open(const Folder& folder) const {
    const Location& location = folders_.at(folder.handle);
    return Directory::open(location.trusted, location.rest);
  }

  void find_folders(const Directory& directory, const Location& location, const std::string& name, int level,
                    std::vector<Folder>& found) {
    if (holds_messages(directory)) {
      found.push_back(
          {.name = name.empty() ? "INBOX" : name, .handle = location.path(), .stamp = stamp_of(directory)});
      if (const auto use = special_use_.find(plain_name(name)); use != special_use_.end())
        found.back().special_use = use->second;
      folders_[found.back().handle] = location;
    }
    if (level == deepest_level) return;
    for_each_directory(
        directory,
        [&](const std::string& inner) {
          if (inner == "cur" || inner == "new" || inner == "tmp" || found.size() > most_folders_in_mailbox)
            return;
          try {
            if (const auto entered = directory.enter(inner))
              find_folders(*entered, location / inner, (name.empty() ? "" : name + '/') + folder_name(inner),
                           level + 1, found);
          } catch (const Error&) {
            skip(location / inner, "this account may not read it");
          }
        },
        [&](const std::string& link) {
          if (link.starts_with('.')) skip(location / link, link_reason);
        });
  }

  std::map<std::string, std::vector<Location>> maildirs_;  // by user
  std::map<std::string, Location> folders_;                // by handle
  std::map<std::string, std::string> special_use_;         // by plain_name()
  std::vector<SkippedFile> skipped_;
};

}  // namespace

std::unique_ptr<MailStore> open_store(const std::vector<Location>& maildirs) {
  auto store = std::make_unique<MaildirStore>();
  for (const Location& maildir : maildirs) store->add(maildir);
  return store;
}

std::unique_ptr<MailStore> open_store_below(const std::filesystem::path& folder) {
  const Location top{whole_path(folder)};
  const auto directory = Directory::open(top.trusted, top.rest);
  if (!directory) {
    throw Error(Fault::no_input,
                fmt::format("{} is no folder; for single messages and mboxes, use --ham and --spam",
                            folder.native()));
  }
  auto store = std::make_unique<MaildirStore>(special_uses_in_dovecot());
  store->search(*directory, top, 0);
  if (!store->users().empty()) return store;
  const std::vector<SkippedFile> skipped = store->skipped();
  throw Error(
      Fault::no_input,
      fmt::format("there is no Maildir to read in {}: {}", folder.native(),
                  skipped.empty()
                      ? "for Dovecot's other formats use --mailboxes dovecot, and for mboxes --ham and --spam"
                      : fmt::format("{} ({})", skipped.front().path, skipped.front().reason)));
}

}  // namespace junkd::maildir
