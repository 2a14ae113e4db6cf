#pragma once

#include "daemon/net/conversation.hpp"

namespace junkd {

class Service;

// The milter protocol of Postfix and Sendmail. `service` must outlive the conversations.
ConversationFactory milter_door(Service& service);

}  // namespace junkd
