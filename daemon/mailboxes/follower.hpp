#pragma once

#include <thread>

namespace junkd {

class Service;

// Learns from the mail that users move into and out of Junk in the Maildirs that `follow_maildirs` matches,
// for servers without Sieve. It works on a thread of its own, takes up reloaded settings by itself, and only
// sleeps while that setting is empty. Problems are logged once and tried again. `service` must outlive it.
class MaildirFollower {
 public:
  explicit MaildirFollower(Service& service);

 private:
  std::jthread thread_;
};

}  // namespace junkd
