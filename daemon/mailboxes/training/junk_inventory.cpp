#include "daemon/mailboxes/training/junk_inventory.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <fstream>
#include <string>

#include "core/file.hpp"
#include "storage/as_owner.hpp"

namespace junkd::maildir {
namespace {

constexpr int format_version = 1;

std::filesystem::path state_of(const std::filesystem::path& inventory) {
  return inventory.parent_path().parent_path();
}

}  // namespace

std::optional<JunkInventory> JunkInventory::load(const std::filesystem::path& file) {
  const AsOwner as_owner(state_of(file));
  if (!std::filesystem::exists(file)) return std::nullopt;
  std::ifstream input(file);
  // Starting afresh would lose the moves since the last look.
  if (!input) throw file_error("read", file);

  JunkInventory inventory;
  int version = 0;
  std::size_t junk_count = 0;
  std::size_t rescued_count = 0;
  input >> version >> inventory.looked_at >> junk_count >> rescued_count;
  for (std::uint64_t name = 0; junk_count > 0 && input >> name; --junk_count) {
    input >> inventory.junk[name].fingerprint >> inventory.junk[name].copied;
  }
  for (; rescued_count > 0 && input; --rescued_count) input >> inventory.rescued.emplace_back();
  if (!input || version != format_version) return std::nullopt;
  return inventory;
}

void JunkInventory::save(const std::filesystem::path& file) const {
  std::string text = fmt::format("{} {} {} {}\n", format_version, looked_at, junk.size(), rescued.size());
  for (const auto& [name, entry] : junk)
    text += fmt::format("{} {} {:d}\n", name, entry.fingerprint, entry.copied);
  text += fmt::format("{}\n", fmt::join(rescued, " "));

  const AsOwner as_owner(state_of(file));
  mkdir(file.parent_path().c_str(), 0700);
  const File draft(file.string() + ".new", O_WRONLY | O_CREAT | O_TRUNC);
  draft.write(text);
  rename_durably(draft, file);
}

}  // namespace junkd::maildir
