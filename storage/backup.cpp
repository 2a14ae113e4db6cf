#include "storage/backup.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <functional>
#include <optional>

#include "storage/as_owner.hpp"
#include "storage/store.hpp"

namespace junkd {
namespace {

namespace fs = std::filesystem;

// Read from the file's header, because opening another program's database could change it.
bool is_junkd_database(const fs::path& file) {
  constexpr std::size_t application_id_offset = 68;
  constexpr std::string_view application_id = "junk";
  std::string header;
  File(file, O_RDONLY).read(header, application_id_offset + application_id.size());
  return header.starts_with("SQLite format 3") && header.ends_with(application_id);
}

// A file that is named by way of the state is as much at its owner's mercy as the rest.
void act_as_owner_if_inside(const StateFolder& state, const fs::path& file,
                            std::optional<AsOwner>& as_owner) {
  const auto plain = [](const fs::path& path) { return fs::absolute(path).lexically_normal().native(); };
  if (plain(file).starts_with(plain(state.path() / ""))) as_owner.emplace(state.path());
}

// `fill` makes the copy of `source` under the name that it is given.
std::size_t copy_checked(const fs::path& source, const fs::path& target,
                         const std::function<void(const fs::path&)>& fill) {
  remove_abandoned_copies(target);
  const fs::path draft = fmt::format("{}.{}.partial", target.native(), ::getpid());
  // In a container, each command may have the same process number.
  const auto remove_draft = [&] {
    for (const char* suffix : {"", "-wal", "-shm", "-journal"}) ::unlink((draft.native() + suffix).c_str());
  };
  remove_draft();
  try {
    fill(draft);
    std::size_t lessons = 0;
    try {
      // This folds a write-ahead log into the file.
      sqlite::Database(draft).run_script("PRAGMA journal_mode = DELETE");
      lessons = Store(draft, Store::Access::read).check();
    } catch (const Error& error) {
      if (error.fault() != Fault::bad_data) throw;
      throw Error(Fault::bad_data, fmt::format("{} is damaged, so it was not copied", source.native()));
    }
    rename_durably(File(draft, O_RDONLY), target);
    return lessons;
  } catch (...) {
    remove_draft();
    throw;
  }
}

// Root writes the copy, but must not open anything of the state's meanwhile. With a write-ahead log, the
// first read opens all that SQLite will need.
void copy_database(const StateFolder& state, const fs::path& copy) {
  const File made(copy, O_WRONLY | O_CREAT | O_EXCL);
  std::optional<AsOwner> as_owner(std::in_place, state.path());
  sqlite::Database database(state.database());
  if (auto mode = database.query("PRAGMA journal_mode = WAL"); !mode.next_row() || mode.bytes(0) != "wal")
    throw Error(Fault::io, fmt::format("{} cannot have a write-ahead log", state.database().native()));
  database.integer("SELECT count(*) FROM sqlite_schema");

  as_owner.reset();
  try {
    database.run("VACUUM INTO ?", fs::absolute(copy).native());
  } catch (...) {
    as_owner.emplace(state.path());
    throw;
  }
  as_owner.emplace(state.path());  // closing removes files
}

void copy_bytes(const File& source, const fs::path& copy) {
  constexpr std::size_t piece_size = 1U << 20U;
  const File made(copy, O_WRONLY | O_CREAT | O_EXCL);
  for (std::string piece; source.read(piece, piece_size) > 0; piece.clear()) made.write(piece);
}

}  // namespace

void remove_abandoned_copies(const fs::path& target) {
  const std::string prefix = target.filename().native() + '.';
  std::error_code unreadable;
  for (fs::directory_iterator entry(target.has_parent_path() ? target.parent_path() : ".", unreadable);
       entry != fs::directory_iterator(); entry.increment(unreadable)) {
    const std::string name = entry->path().filename();
    const std::size_t after_number = name.find_first_not_of("0123456789", prefix.size());
    if (name.starts_with(prefix) && after_number > prefix.size() && after_number != std::string::npos &&
        std::string_view(name).substr(after_number).starts_with(".partial")) {
      remove_if_abandoned(entry->path());
    }
  }
}

std::size_t write_backup(const StateFolder& state, const fs::path& target) {
  if (const AsOwner as_owner(state.path()); !state.has_model()) {
    throw Error(Fault::no_input,
                fmt::format("there is no model to back up at {}", state.database().native()));
  }
  std::optional<AsOwner> as_owner;
  act_as_owner_if_inside(state, target, as_owner);
  if (fs::exists(target) && (!fs::is_regular_file(target) || fs::equivalent(target, state.database()) ||
                             (fs::file_size(target) > 0 && !is_junkd_database(target)))) {
    throw Error(Fault::cannot_create,
                fmt::format("{} exists and is not an earlier backup: name another file", target.native()));
  }
  return copy_checked(state.database(), target, [&](const fs::path& draft) { copy_database(state, draft); });
}

std::size_t stage_restore(const StateFolder& state, const fs::path& backup) {
  std::optional<AsOwner> as_owner;
  act_as_owner_if_inside(state, backup, as_owner);
  if (!is_junkd_database(backup)) {
    throw Error(Fault::bad_data,
                fmt::format("{} is not a backup that 'junkd backup' wrote", backup.native()));
  }
  const File source(backup, O_RDONLY);
  std::optional<File> log;  // as a database has that an earlier restore set aside
  if (fs::exists(backup.native() + "-wal")) log.emplace(backup.native() + "-wal", O_RDONLY);

  as_owner.emplace(state.path());
  state.make();
  return copy_checked(backup, state.staged_restore(), [&](const fs::path& draft) {
    copy_bytes(source, draft);
    if (log) copy_bytes(*log, draft.native() + "-wal");
  });
}

void finish_restore(const StateFolder& state) {
  const AsOwner as_owner(state.path());
  const File staged(state.staged_restore(), O_RDWR);
  // The old database stays in place until the last step, and its write-ahead log must not meet the new one.
  const std::string old_name = state.database();
  const std::string kept_name = state.replaced_database();
  for (const char* suffix : {"", "-wal", "-shm"}) ::unlink((kept_name + suffix).c_str());
  if (::link(old_name.c_str(), kept_name.c_str()) != 0 && errno != ENOENT) fs::rename(old_name, kept_name);
  for (const char* suffix : {"-wal", "-shm"}) {
    if (fs::exists(old_name + suffix)) fs::rename(old_name + suffix, kept_name + suffix);
  }
  rename_durably(staged, old_name);
}

}  // namespace junkd
