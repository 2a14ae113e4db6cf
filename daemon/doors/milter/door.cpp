#include "daemon/doors/milter/door.hpp"

#include "daemon/doors/milter/session.hpp"
#include "daemon/doors/tagging/service_scanner.hpp"

namespace junkd {

ConversationFactory milter_door(Service& service) {
  return [&service](const Peer&) { return std::make_unique<milter::Session>(scanner_of(service)); };
}

}  // namespace junkd
