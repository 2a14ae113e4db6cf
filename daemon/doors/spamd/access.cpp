#include "daemon/doors/spamd/access.hpp"

#include <algorithm>
#include <array>

namespace junkd::spamd {

bool may_tell(const Peer& peer, const Settings& settings) {
  return std::ranges::any_of(settings.spamd_tell_from, [&](const std::string& entry) {
    return entry == "local" ? peer.ip.empty() : network_contains(entry, peer.ip);
  });
}

std::string person_named(std::string_view user, const Settings& settings) {
  constexpr auto services =
      std::to_array<std::string_view>({"root", "nobody", "mail", "spamd", "debian-spamd", "Debian-exim",
                                       "exim", "amavis", "junkd", "default"});
  const bool is_service =
      std::ranges::count(services, user) != 0 || std::ranges::count(settings.mail_accounts, user) != 0;
  return is_service ? std::string() : std::string(user);
}

}  // namespace junkd::spamd
