#include "storage/backup.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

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

// `make_empty_file` decides who owns the copy.
std::size_t copy_checked(const fs::path& source, const fs::path& target, const auto& make_empty_file) {
  const fs::path draft = fmt::format("{}.{}.partial", target.native(), ::getpid());
  make_empty_file(draft);
  try {
    Store(source, Store::Access::read).copy_into(draft);
    std::size_t lessons = 0;
    try {
      Store copy(draft, Store::Access::read);
      const auto ledger = copy.load();
      copy.check(*ledger);
      lessons = ledger->book().all().size();
    } catch (const Error& error) {
      if (error.fault() != Fault::bad_data) throw;
      throw Error(Fault::bad_data, fmt::format("{} is damaged, so it was not copied", source.native()));
    }
    rename_durably(File(draft, O_RDONLY), target);
    return lessons;
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
}

}  // namespace

std::size_t write_backup(const StateFolder& state, const fs::path& target) {
  if (!state.has_model()) {
    throw Error(Fault::no_input,
                fmt::format("there is no model to back up at {}", state.database().native()));
  }
  if (fs::exists(target) && (!fs::is_regular_file(target) || fs::equivalent(target, state.database()) ||
                             (fs::file_size(target) > 0 && !is_junkd_database(target)))) {
    throw Error(Fault::cannot_create,
                fmt::format("{} exists and is not an earlier backup: name another file", target.native()));
  }
  return copy_checked(state.database(), target,
                      [](const fs::path& draft) { const File made(draft, O_WRONLY | O_CREAT | O_EXCL); });
}

std::size_t stage_restore(const StateFolder& state, const fs::path& backup) {
  if (!is_junkd_database(backup)) {
    throw Error(Fault::bad_data,
                fmt::format("{} is not a backup that 'junkd backup' wrote", backup.native()));
  }
  return copy_checked(backup, state.staged_restore(), [&](const fs::path& draft) { state.make_file(draft); });
}

void finish_restore(const StateFolder& state) {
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
