#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace junkd {

// The one mapping from addresses and login names to users, for scanning and learning alike.
class UserMap {
 public:
  // Reads tables in the formats of /etc/aliases and of Postfix's virtual table. An entry with several
  // targets, or with a command or file for one, names no user and is passed over. Throws Error.
  explicit UserMap(const std::vector<std::string>& alias_files);

  // In lower case, without angle brackets or +detail, and with aliases followed. Where alice@domain has no
  // lessons and plain alice, a system account, has, it is alice. Empty stays empty.
  [[nodiscard]] std::string user_for(std::string_view address,
                                     const std::function<bool(std::string_view)>& has_lessons) const;

 private:
  void add_entry(std::string_view entry, const std::string& origin);
  [[nodiscard]] std::string target_of(const std::string& address) const;

  std::map<std::string, std::string, std::less<>> targets_;
};

// Throws Error (usage) unless `user` is short, printable UTF-8, and so fit to be stored and shown.
void check_user_name(std::string_view user);

}  // namespace junkd
