#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// A user is the name under which lessons are stored. Who somebody is follows from their login alone; whose
// mail an address gets is a second question, which only the UserMap answers.
namespace junkd {

// The user who logs in as `login`: in lower case, without angle brackets, and without the +detail of an
// address. Empty, the site, stays empty.
std::string user_named(std::string_view login);

constexpr std::string_view local_part(std::string_view address) {
  return address.substr(0, address.rfind('@'));
}

// Throws Error (usage) unless `user` is short, printable UTF-8, and so fit to be stored and shown.
void check_user_name(std::string_view user);

class UserMap {
 public:
  // Reads tables in the formats of /etc/aliases and of Postfix's virtual table. An entry with several
  // targets, or with a command or file for one, names no user and is passed over. Throws Error.
  explicit UserMap(const std::vector<std::string>& alias_files);

  // Who gets the mail for `address`, once +detail is dropped and aliases are followed. Empty stays empty.
  [[nodiscard]] std::string owner_of(std::string_view address) const;

  // Whose lessons judge that mail: the first who has any of its owner, the system account with the owner's
  // local part, and the user who logs in with that very address. Never a ground for a right.
  [[nodiscard]] std::string user_for(std::string_view address,
                                     const std::function<bool(std::string_view)>& has_lessons) const;

 private:
  void add_entry(std::string_view entry, const std::string& origin);
  [[nodiscard]] std::string target_of(const std::string& address) const;

  std::map<std::string, std::string, std::less<>> targets_;
};

}  // namespace junkd
