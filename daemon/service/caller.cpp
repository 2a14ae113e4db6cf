#include "daemon/service/caller.hpp"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/ascii.hpp"
#include "core/error.hpp"

namespace junkd {
namespace {

// In a container, the accounts of other containers have only numbers.
std::string name_or_number(uid_t uid) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> storage{};
  ::getpwuid_r(uid, &entry, storage.data(), storage.size(), &found);
  return found != nullptr ? found->pw_name : std::to_string(uid);
}

}  // namespace

Caller::Caller(uid_t uid, const Settings& settings) : account_(name_or_number(uid)) {
  const auto is_among = [&](const std::vector<std::string>& accounts) {
    return std::ranges::any_of(
        accounts, [&](const std::string& one) { return one == account_ || one == std::to_string(uid); });
  };
  if (uid == 0 || uid == ::geteuid() || is_among(settings.admin_accounts)) {
    rank_ = Rank::administrator;
  } else if (is_among(settings.mail_accounts)) {
    rank_ = Rank::mail;
  }
}

void Caller::require_administrator(std::string_view to_do) const {
  if (administers()) return;
  throw Error(Fault::not_permitted,
              fmt::format("the account {} may not {}: run this as root, or add the account to admin_accounts",
                          account_, to_do));
}

std::string Caller::acting_as(std::string_view user) const {
  if (rank_ != Rank::ordinary) return std::string(user);
  if (user.empty() || ascii::equal_ignoring_case(user.substr(0, user.rfind('@')), account_)) return account_;
  throw Error(Fault::not_permitted,
              fmt::format("the account {} may act only in its own name, not for {}: if it is the mail "
                          "server's account, add it to mail_accounts",
                          account_, ascii::printable(user.substr(0, 320))));
}

}  // namespace junkd
