#include "daemon/doors/spamd/door.hpp"

#include "daemon/doors/spamd/session.hpp"
#include "daemon/doors/tagging/service_scanner.hpp"

namespace junkd {

ConversationFactory spamd_door(Service& service) {
  const auto explain = [&service](std::string_view message, std::string_view recipient) {
    return service.explain(message, service.user_for(recipient));
  };
  const spamd::Backend backend{scanner_of(service), explain, std::bind_front(&Service::teach, &service)};
  return [backend](const Peer& peer) { return std::make_unique<spamd::Session>(backend, peer); };
}

}  // namespace junkd
