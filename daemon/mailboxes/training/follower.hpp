#pragma once

#include <thread>

namespace junkd {

class Service;

// Learns from the Maildirs that `follow_maildirs` matches: at once from what users move into and out of Junk,
// for servers without Sieve, and from the rest as `train --mailboxes` does, once it has had time to be
// sorted. It works on threads of its own, takes up reloaded settings by itself, and only sleeps while that
// setting is empty. Problems are logged once and tried again. `service` must outlive it.
class MaildirFollower {
 public:
  explicit MaildirFollower(Service& service);

 private:
  std::jthread watching_junk_;
  std::jthread training_;
};

}  // namespace junkd
