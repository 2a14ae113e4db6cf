#include "daemon/service/user_map.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/ascii.hpp"
#include "core/file.hpp"
#include "core/mail/charsets.hpp"
#include "core/text_file.hpp"

namespace junkd {
namespace {

constexpr std::size_t largest_alias_file = 64U << 20U;
constexpr std::size_t longest_user_name = 320;  // as for an address in RFC 5321
constexpr int longest_alias_chain = 10;

std::string tidied(std::string_view address) { return ascii::lower(ascii::trim(address, " \t\r\n<>")); }

std::string without_detail(std::string_view address) {
  const std::string_view local = local_part(address);
  return std::string(local.substr(0, local.find('+', 1))).append(address.substr(local.size()));
}

}  // namespace

UserMap::UserMap(const std::vector<std::string>& alias_files) {
  for (const std::string& file : alias_files) {
    const std::string text = read_text_file(file, largest_alias_file);
    std::string entry;
    std::string origin;
    std::size_t number = 0;
    for (const std::string_view line : lines_of(text)) {
      ++number;
      const std::string_view content = ascii::trim(line);
      if (content.empty() || content.starts_with('#')) continue;
      // An indented line continues a list, or a name that has no target yet.
      const bool indented = line.front() == ' ' || line.front() == '\t';
      if (indented && (content.starts_with(',') || entry.ends_with(',') || entry.ends_with(':') ||
                       (!entry.empty() && entry.find_first_of(": \t") == std::string::npos))) {
        entry.append(" ").append(content);
        continue;
      }
      add_entry(entry, origin);
      entry = content;
      origin = fmt::format("{}:{}", file, number);
    }
    add_entry(entry, origin);
  }
}

void UserMap::add_entry(std::string_view entry, const std::string& origin) {
  if (entry.empty()) return;
  const std::size_t split = entry.find_first_of(": \t");
  if (split == std::string_view::npos) {
    throw Error(
        Fault::config,
        fmt::format("{}: an alias needs a target, as in 'info@example.org alice@example.org'", origin));
  }
  const std::string_view target = ascii::trim(entry.substr(split), ": \t,");
  const bool names_a_user = target.find_first_of(", \t|/:\"") == std::string_view::npos;
  // An alias of several still hides a catch-all, and as in Postfix the first entry counts.
  targets_.emplace(tidied(entry.substr(0, split)), names_a_user ? tidied(target) : "");
}

std::string UserMap::target_of(const std::string& address) const {
  std::string plain = without_detail(address);
  const std::string_view local = local_part(plain);
  for (const std::string_view key : {std::string_view(address), std::string_view(plain), local,
                                     std::string_view(plain).substr(local.size())}) {
    const auto found = targets_.find(key);
    if (found == targets_.end()) continue;
    if (found->second.empty()) break;
    return found->second.starts_with('@') ? std::string(local) + found->second : found->second;
  }
  return plain;
}

std::string UserMap::owner_of(std::string_view address) const {
  std::string owner = tidied(address);
  for (int step = 0; step < longest_alias_chain && !owner.empty(); ++step) {
    std::string target = target_of(owner);
    if (target == owner) break;
    owner = std::move(target);
  }
  return owner;
}

std::string UserMap::user_for(std::string_view address,
                              const std::function<bool(std::string_view)>& has_lessons) const {
  std::string owner = owner_of(address);
  if (owner.empty() || has_lessons(owner)) return owner;
  if (has_lessons(local_part(owner))) return std::string(local_part(owner));
  // An entry of /etc/aliases matches in every domain, also where that name is a mailbox of its own.
  std::string login = user_named(address);
  return has_lessons(login) ? login : owner;
}

std::string user_named(std::string_view login) {
  const std::string name = tidied(login);
  return name.find('@') == std::string::npos ? name : without_detail(name);
}

void check_user_name(std::string_view user) {
  std::string storage;
  if (user.size() > longest_user_name || ascii::printable(user) != user ||
      to_utf8(user, "utf-8", storage) != user) {
    throw Error(Fault::usage, "a user's name must be printable UTF-8 of at most 320 bytes");
  }
  // It would otherwise stand for the whole site.
  if (!user.empty() && tidied(user).empty()) throw Error(Fault::usage, "a user's name must not be blank");
}

}  // namespace junkd
