#pragma once

#include "daemon/net/conversation.hpp"
#include "daemon/service/service.hpp"

namespace junkd {

// The control socket, through which the other commands reach a running daemon. It must be a unix socket.
ConversationFactory control_door(Service& service);

}  // namespace junkd
