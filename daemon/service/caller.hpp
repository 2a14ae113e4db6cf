#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "daemon/service/service.hpp"

namespace junkd {

// A local account, as the kernel vouches for it, and what it may do. No alias and no lesson changes who it
// is. Refusals are Errors (not_permitted) that name the setting to change. `service` must outlive it.
class Caller {
 public:
  // May wait for the system's user database, unless is_known_at_once().
  Caller(uid_t uid, const Service& service);

  // True of root and of the daemon's own account.
  static bool is_known_at_once(uid_t uid);

  void require_administrator(std::string_view to_do) const;

  // Whether it passes on everybody's mail, so that what it scans is the site's traffic.
  [[nodiscard]] bool carries_mail() const { return rank_ != Rank::ordinary; }

  // Whether it may teach the site, and any user.
  [[nodiscard]] bool teaches_others() const { return rank_ >= Rank::mail; }

  // Whether `name` is the account's own, alone or with a domain.
  [[nodiscard]] bool is_called(std::string_view name) const;

  // The user with whose lessons it may have mail for `recipient` judged; empty for the site's alone.
  [[nodiscard]] std::string user_to_judge_for(std::string_view recipient) const;

  // Fills in who asks, and puts the user whom it may teach in place of the one that it named.
  void sign(TeachRequest& request) const;

  // Narrows `filter` to the lessons that it may see and undo.
  [[nodiscard]] LessonFilter within_rights(LessonFilter filter) const;

 private:
  enum class Rank : std::uint8_t {
    ordinary,            // is always itself
    scanner,             // also scans for anybody
    mail,                // also teaches for the site, and for the logins that it passes on
    administering_mail,  // also administers
    administrator,       // names users by any of their addresses
  };

  [[nodiscard]] std::string account() const;
  [[nodiscard]] std::string own_user(std::string_view named) const;

  const Service& service_;
  uid_t uid_;
  std::string name_;  // left empty where is_known_at_once()
  Rank rank_ = Rank::ordinary;
};

}  // namespace junkd
