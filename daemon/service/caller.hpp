#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "daemon/settings/settings.hpp"

namespace junkd {

// A local account, as the kernel vouches for it, and what it may do. Refusals are Errors (not_permitted)
// that name the setting to change.
class Caller {
 public:
  // May wait for the system's user database.
  Caller(uid_t uid, const Settings& settings);

  [[nodiscard]] const std::string& account() const { return account_; }
  [[nodiscard]] bool administers() const { return rank_ == Rank::administrator; }

  void require_administrator(std::string_view to_do) const;

  // The user in whose name it acts when it asks for `user`. Administrators and mail accounts may name
  // anybody, or nobody for the whole site. Any other account is always itself.
  [[nodiscard]] std::string acting_as(std::string_view user) const;

 private:
  enum class Rank : std::uint8_t { ordinary, mail, administrator };

  std::string account_;
  Rank rank_ = Rank::ordinary;
};

}  // namespace junkd
