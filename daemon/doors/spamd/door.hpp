#pragma once

#include "daemon/net/conversation.hpp"

namespace junkd {

class Service;

// SpamAssassin's protocol, for spamc, Exim and others. `service` must outlive the conversations.
ConversationFactory spamd_door(Service& service);

}  // namespace junkd
