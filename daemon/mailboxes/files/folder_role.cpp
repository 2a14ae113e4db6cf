#include "daemon/mailboxes/files/folder_role.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/ascii.hpp"
#include "core/features/letters.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

using enum FolderRole;
using Levels = std::vector<std::string>;

// Each level as it is compared. A leading INBOX is a namespace's prefix unless it stands alone.
Levels levels_of(std::string_view folder) {
  Levels levels;
  while (!folder.empty()) {
    std::string level(ascii::trim(take_next(folder, [](char c) { return c != '.' && c != '/'; })));
    normalise(level);
    if (!level.empty()) levels.push_back(std::move(level));
  }
  if (levels.size() > 1 && levels.front() == "inbox") levels.erase(levels.begin());
  return levels;
}

FolderRole role_of_level(const std::string& level) {
  static const auto roles = [] {
    std::unordered_map<std::string, FolderRole> all;
    for (const FolderRole role : {inbox, junk, trash, drafts, sent, archive, kept}) {
      for (const std::string_view name : folder_names(role)) all.emplace(levels_of(name).at(0), role);
    }
    return all;
  }();
  const auto found = roles.find(level);
  return found == roles.end() ? unknown : found->second;
}

}  // namespace

FolderRole role_of(std::string_view folder, std::span<const std::string> site_kept) {
  const Levels levels = levels_of(folder);
  if (levels.empty()) return unknown;
  const auto lies_in = [&](FolderRole role) { return std::ranges::count(levels, role, role_of_level) > 0; };
  const auto is_within = [&](const std::string& name) {
    const Levels top = levels_of(name);
    return !top.empty() && std::ranges::mismatch(top, levels).in1 == top.end();
  };

  const FolderRole own = role_of_level(levels.back());
  if (own == junk && levels.size() == 1) return junk;
  if (lies_in(junk) || lies_in(trash)) return trash;
  if (own != unknown && own != kept) return own;
  if (lies_in(sent)) return sent;
  if (lies_in(drafts)) return drafts;
  if (lies_in(archive) || std::ranges::any_of(site_kept, is_within)) return archive;
  return std::ranges::count(site_kept, "*") > 0 ? kept : own;
}

}  // namespace junkd
