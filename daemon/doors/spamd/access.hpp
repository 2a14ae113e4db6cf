#pragma once

#include <string>
#include <string_view>

#include "daemon/net/conversation.hpp"
#include "daemon/settings/settings.hpp"

namespace junkd::spamd {

// Whether spamd_tell_from names the peer.
bool may_tell(const Peer& peer, const Settings& settings);

// The person that a User: header stands for. A client that is given no name sends that of the account it
// runs as; where that is a service's, the request is for the whole site and the result is empty.
std::string person_named(std::string_view user, const Settings& settings);

}  // namespace junkd::spamd
