#include "daemon/service/caller.hpp"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/ascii.hpp"
#include "core/error.hpp"
#include "daemon/service/user_map.hpp"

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

bool Caller::is_known_at_once(uid_t uid) { return uid == 0 || uid == ::geteuid(); }

Caller::Caller(uid_t uid, const Service& service) : service_(service), uid_(uid) {
  if (is_known_at_once(uid)) {
    // Forwarded reports come from the daemon's account, in the name of whoever has logged in to send them.
    rank_ = uid == 0 ? Rank::administrator : Rank::administering_mail;
    return;
  }
  name_ = name_or_number(uid);
  const auto is_among = [&](const std::vector<std::string>& accounts) {
    return std::ranges::any_of(
        accounts, [&](const std::string& one) { return one == name_ || one == std::to_string(uid); });
  };
  const auto settings = service.settings();
  if (is_among(settings->admin_accounts)) {
    rank_ = is_among(settings->mail_accounts) ? Rank::administering_mail : Rank::administrator;
  } else if (is_among(settings->mail_accounts)) {
    rank_ = Rank::mail;
  } else if (is_among(settings->scan_accounts)) {
    rank_ = Rank::scanner;
  }
}

std::string Caller::account() const { return name_.empty() ? name_or_number(uid_) : name_; }

void Caller::require_administrator(std::string_view to_do) const {
  if (rank_ >= Rank::administering_mail) return;
  throw Error(Fault::not_permitted,
              fmt::format("the account {} may not {}: run this as root, or add the account to admin_accounts",
                          account(), to_do));
}

bool Caller::is_called(std::string_view name) const {
  const std::string user = user_named(name);
  const std::string own = user_named(account());
  return user == own || local_part(user) == own;
}

std::string Caller::own_user(std::string_view named) const {
  if (named.empty() || is_called(named)) return user_named(account());
  throw Error(Fault::not_permitted,
              fmt::format("the account {} may act only in its own name, not for {}: if it is the mail "
                          "server's account, add it to mail_accounts",
                          account(), ascii::printable(named.substr(0, 320))));
}

std::string Caller::user_to_judge_for(std::string_view recipient) const {
  return carries_mail() || recipient.empty() ? service_.user_for(recipient) : own_user(recipient);
}

void Caller::sign(TeachRequest& request) const {
  if (rank_ == Rank::administrator) request.user = service_.owner_of(request.user);
  if (!teaches_others()) request.user = own_user(request.user);
  request.source = account();
}

LessonFilter Caller::within_rights(LessonFilter filter) const {
  if (rank_ >= Rank::administering_mail) return filter;
  const std::string own = user_named(account());
  if (filter.user && !ascii::equal_ignoring_case(*filter.user, own))
    require_administrator("see or undo the lessons of others");
  filter.user = own;
  return filter;
}

}  // namespace junkd
