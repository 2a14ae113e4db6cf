#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What a mail folder is for, as far as its name tells. A special-use flag (RFC 6154) says more than a name,
// so whoever can see one asks that first.
namespace junkd {

enum class FolderRole : std::uint8_t {
  unknown,  // perhaps the user's own, perhaps the bin of a client in a language that is not listed
  inbox,
  junk,
  trash,    // also all that lies inside Trash or Junk, and a Junk that lies inside another folder
  drafts,   // also all that lies inside it
  sent,     // likewise
  archive,  // also all that lies inside one
  kept,     // a name that people give to folders of their own, and no client gives to its bin
};

constexpr std::string_view name_of(FolderRole role) {
  constexpr std::array names = {"other", "inbox", "junk", "trash", "drafts", "sent", "archive", "kept"};
  return names.at(static_cast<std::size_t>(role));
}

// `folder` is a whole name in UTF-8, in any letter case, with '.' or '/' between its levels and with or
// without the prefix INBOX. `site_kept` is the setting `kept_folders`: whole names that count as archives, or
// "*", which makes every unknown folder a kept one.
FolderRole role_of(std::string_view folder, std::span<const std::string> site_kept = {});

// Whether putting a message there says that it is good.
constexpr bool holds_good_mail(FolderRole role) {
  return role == FolderRole::inbox || role == FolderRole::archive || role == FolderRole::kept;
}

// The listed names of a role, as clients spell them.
std::vector<std::string_view> folder_names(FolderRole role);

}  // namespace junkd
