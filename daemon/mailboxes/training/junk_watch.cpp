#include "daemon/mailboxes/training/junk_watch.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <unordered_set>
#include <utility>

#include "core/ascii.hpp"
#include "core/mail/header_block.hpp"
#include "daemon/mailboxes/files/folder_role.hpp"
#include "daemon/mailboxes/training/junk_inventory.hpp"
#include "daemon/mailboxes/training/mailbox_memory.hpp"

namespace junkd::maildir {
namespace {

constexpr std::size_t lessons_at_once = 32;
constexpr std::time_t copy_lead = 600;  // seconds by which a client may copy before it deletes

// Mail clients add headers of their own when they move a file, but leave these alone.
std::uint64_t fingerprint_of(std::string_view message) {
  static constexpr auto lasting =
      std::to_array<std::string_view>({"received", "message-id", "date", "from", "subject"});
  std::string text;
  for (HeaderCursor cursor(message); const auto header = cursor.next();) {
    if (std::ranges::find(lasting, ascii::lower(header->name)) != lasting.end()) text += header->value;
  }
  std::erase_if(text, [](unsigned char c) { return c <= ' '; });
  return hash_of(text);
}

// Delivery names a file, writes it and puts it in new/ in one go. A move leaves its mtime alone, but changes
// its ctime and, in Dovecot, the time in its name (SECONDS.Mmicroseconds).
bool written_in_place(const std::string& name, const struct stat& status) {
  constexpr double kernel_tick = 0.02;  // seconds by which a file's time may trail the clock
  double named = std::strtod(name.c_str(), nullptr);
  if (const auto mark = name.find(".M"); mark != std::string::npos)
    named += std::strtod(&name[mark + 2], nullptr) / 1e6;
  const double written =
      static_cast<double>(status.st_mtim.tv_sec) + static_cast<double>(status.st_mtim.tv_nsec) / 1e9;
  return named <= written + kernel_tick && status.st_ctime - status.st_mtime <= clock_grain;
}

// One of the directories that hold messages: a folder's new/ or cur/.
struct Subdirectory {
  Directory directory;
  bool is_new = false;

  [[nodiscard]] timespec changed_at() const { return directory.status_of(".").value().st_ctim; }

  // None if it has gone. One that is in a form that cannot be read is logged, and is empty.
  [[nodiscard]] std::optional<std::string> read(const std::string& name, Extent extent) const {
    try {
      const auto file = directory.open_file(name);
      return file ? std::optional(read_message(*file, extent)) : std::nullopt;
    } catch (const Error& error) {
      if (error.fault() != Fault::bad_data) throw;
      spdlog::warn("follow_maildirs: {}", error.what());
      return "";
    }
  }
};

void for_each_subdirectory(const Directory& root, const Settings& settings, bool (*wanted)(FolderRole),
                           const std::function<void(Subdirectory)>& visit) {
  const auto visit_folder = [&](const Directory& folder) {
    for (const bool is_new : {true, false}) {
      if (auto directory = folder.enter(is_new ? "new" : "cur")) visit({std::move(*directory), is_new});
    }
  };
  if (wanted(FolderRole::inbox)) visit_folder(root);

  std::size_t folders = 0;
  root.list([&](const dirent& entry) {
    if (++folders > max_folders)
      throw Error(Fault::bad_data, fmt::format("it has over {} folders", max_folders));
    if (!wanted(role_of(folder_name(entry.d_name), settings.kept_folders))) return;
    if (const auto folder = root.enter(entry.d_name)) visit_folder(*folder);
  });
}

std::vector<std::int64_t> stamps_of(const std::vector<Subdirectory>& subdirectories) {
  std::vector<std::int64_t> stamps = {0};
  for (const Subdirectory& subdirectory : subdirectories) {
    const timespec time = subdirectory.changed_at();
    stamps.push_back(time.tv_sec * 1'000'000'000 + time.tv_nsec);
  }
  return stamps;
}

struct JunkFile {
  const Subdirectory* subdirectory = nullptr;
  std::string name;
};
using JunkListing = std::unordered_map<std::uint64_t, JunkFile>;

JunkListing list_junk(const std::vector<Subdirectory>& subdirectories) {
  JunkListing files;
  for (const Subdirectory& subdirectory : subdirectories) {
    subdirectory.directory.list([&](const dirent& entry) {
      if (is_live_message(entry.d_name))
        files[hash_of(unique_name(entry.d_name))] = {&subdirectory, entry.d_name};
      if (files.size() > max_junk_messages) {
        throw Error(Fault::bad_data,
                    fmt::format("its Junk holds over {} messages: empty it", max_junk_messages));
      }
    });
  }
  return files;
}

// Brings an inventory up to date with a listing of Junk, and teaches what the difference means.
class Comparison {
 public:
  Comparison(const Directory& root, JunkInventory& inventory, const Settings& settings,
             const JunkWatch::Teacher& teach)
      : root_(root),
        inventory_(inventory),
        settings_(settings),
        teach_(teach),
        since_(inventory.looked_at - copy_lead) {}

  // Whether the inventory changed.
  bool run(const JunkListing& files, bool only_take_stock) {
    std::unordered_set<std::uint64_t> departed;
    const auto gone = std::erase_if(inventory_.junk, [&](const auto& known) {
      if (files.contains(known.first)) return false;
      if (!known.second.copied) departed.insert(known.second.fingerprint);
      return true;
    });

    const std::size_t stayed = inventory_.junk.size();
    for (const auto& [key, file] : files) {
      if (inventory_.junk.contains(key)) continue;
      const auto headers = file.subdirectory->read(file.name, Extent::headers);
      const auto status = file.subdirectory->directory.status_of(file.name);
      if (!headers || !status) continue;
      const std::uint64_t fingerprint = fingerprint_of(*headers);
      inventory_.junk[key] = {fingerprint};
      if (status->st_nlink > 1) linked_[status->st_ino] = key;

      const bool only_renamed = departed.erase(fingerprint) > 0;
      if (only_take_stock || only_renamed || !user_moved_in(*headers, fingerprint, file, *status)) continue;
      if (!add_lesson(*file.subdirectory, file.name, Label::spam)) inventory_.junk.erase(key);
    }

    if (!linked_.empty()) mark_copies();
    if (!departed.empty()) find_rescued(departed);
    flush();
    return gone > 0 || inventory_.junk.size() > stayed;
  }

 private:
  [[nodiscard]] bool user_moved_in(std::string_view headers, std::uint64_t fingerprint, const JunkFile& file,
                                   const struct stat& status) const {
    if (std::ranges::find(inventory_.rescued, fingerprint) != inventory_.rescued.end()) return true;
    if (status.st_ctime < since_) return false;  // it has lain there since before the folder counted as Junk
    const bool delivered_here = file.subdirectory->is_new && written_in_place(file.name, status);
    return !delivered_here && !tag_of(headers, settings_.verdict_header, settings_.flag_header).says_spam();
  }

  // Dovecot copies by hard link, so expunging the copy later touches the original as a move would.
  void mark_copies() {
    for_each_subdirectory(root_, settings_, holds_good_mail, [&](const Subdirectory& subdirectory) {
      subdirectory.directory.list([&](const dirent& entry) {
        const auto link = linked_.find(entry.d_ino);
        if (link == linked_.end() || !is_live_message(entry.d_name)) return;
        if (inventory_.junk.contains(link->second)) inventory_.junk[link->second].copied = true;
      });
    });
  }

  // Only files that changed since the last look, in directories that did, can have come out of Junk.
  void find_rescued(std::unordered_set<std::uint64_t>& departed) {
    for_each_subdirectory(root_, settings_, holds_good_mail, [&](const Subdirectory& subdirectory) {
      if (departed.empty() || subdirectory.changed_at().tv_sec < since_) return;
      const auto inspect = [&](const dirent& entry) {
        if (departed.empty() || !is_live_message(entry.d_name)) return;
        const auto status = subdirectory.directory.status_of(entry.d_name);
        if (!status || status->st_ctime < since_) return;
        const auto headers = subdirectory.read(entry.d_name, Extent::headers);
        const auto match = headers ? departed.find(fingerprint_of(*headers)) : departed.end();
        if (match == departed.end() || !add_lesson(subdirectory, entry.d_name, Label::ham)) return;
        inventory_.rescued.push_back(departed.extract(match).value());
        if (inventory_.rescued.size() > max_rescued) inventory_.rescued.pop_front();
      };
      // A listing can miss a file that is renamed meanwhile, as one is when the user reads it.
      const timespec before = subdirectory.changed_at();
      subdirectory.directory.list(inspect);
      const timespec after = subdirectory.changed_at();
      if (after.tv_sec != before.tv_sec || after.tv_nsec != before.tv_nsec)
        subdirectory.directory.list(inspect);
    });
  }

  // False if the file is no longer there under that name.
  bool add_lesson(const Subdirectory& subdirectory, const std::string& name, Label label) {
    auto message = subdirectory.read(name, Extent::lesson);
    if (!message) return false;
    if (looks_like_mail(*message)) lessons_.push_back({std::move(*message), label});
    if (lessons_.size() == lessons_at_once) flush();
    return true;
  }

  void flush() {
    if (!lessons_.empty()) teach_(std::exchange(lessons_, {}));
  }

  const Directory& root_;
  JunkInventory& inventory_;
  const Settings& settings_;
  const JunkWatch::Teacher& teach_;
  std::time_t since_;                                // a file that has not changed since then was not moved
  std::unordered_map<ino_t, std::uint64_t> linked_;  // arrivals that have another name somewhere
  std::vector<TeachRequest::Item> lessons_;
};

}  // namespace

JunkWatch::JunkWatch(Location location, const std::filesystem::path& inventory_folder)
    : location_(std::move(location)),
      inventory_file_(inventory_folder / fmt::format("{:016x}", hash_of(location_.path().native()))) {}

void JunkWatch::look(const Settings& settings, const Teacher& teach, std::time_t now) {
  const auto root = Directory::open(location_.trusted, location_.rest);
  if (!root || !root->enter("cur"))
    throw Error(Fault::no_input, "it is no Maildir, or lies behind a symbolic link");

  std::vector<Subdirectory> subdirectories;
  const auto is_junk = [](FolderRole role) { return role == FolderRole::junk; };
  for_each_subdirectory(*root, settings, is_junk, [&](Subdirectory subdirectory) {
    if (subdirectories.size() < 2 * max_junk_folders) subdirectories.push_back(std::move(subdirectory));
  });
  auto stamps = stamps_of(subdirectories);
  if (stamps != settled_stamps_) {
    const JunkListing files = list_junk(subdirectories);
    if (stamps != stamps_of(subdirectories)) return;  // a file that was renamed meanwhile would seem gone

    auto inventory = JunkInventory::load(inventory_file_);
    const bool first_look = !inventory;
    if (first_look) inventory.emplace();
    // The clock may have been ahead at the last look.
    inventory->looked_at = std::min(std::max(inventory->looked_at, looked_at_), now);
    if (Comparison(*root, *inventory, settings, teach).run(files, first_look) || first_look) {
      inventory->looked_at = now;
      inventory->save(inventory_file_);
    }
    const bool settled = std::ranges::max(stamps) / 1'000'000'000 + clock_grain < now;
    settled_stamps_ = settled ? std::move(stamps) : std::vector<std::int64_t>();
  }
  looked_at_ = now;
}

}  // namespace junkd::maildir
