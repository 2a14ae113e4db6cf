#pragma once

#include <memory>
#include <string>

#include "daemon/net/conversation.hpp"
#include "daemon/settings/settings.hpp"

namespace junkd {

class Service;

// Serves /healthz, /metrics, the console and its JSON API.
class HttpDoor {
 public:
  // Starts to watch `service` and to keep recent mail, so make one only if HTTP is served, before other
  // threads use the Service, and keep it for as long as they do. Makes the token if the state has none. A
  // token that cannot be had shuts the console until it can, and does not stop the daemon.
  explicit HttpDoor(Service& service);
  ~HttpDoor();

  ConversationFactory conversations();

 private:
  class Console;
  std::unique_ptr<Console> console_;
};

// The address that signs a browser in. The token is in the fragment, which browsers send to nobody.
// Throws Error if HTTP is off or the token cannot be read.
std::string sign_in_link(const Settings& settings);

}  // namespace junkd
