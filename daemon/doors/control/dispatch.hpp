#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>

#include "daemon/service/service.hpp"

namespace junkd::control {

// Whether `request`, a frame's content, can be answered for the account `uid` on a network thread.
bool is_quick(std::string_view request, uid_t uid);

// Whether it may wait for the database. Nothing that `filter` asks for does.
bool may_block(std::string_view request);

// Carries out a request for the account `uid`. `reply` is given a frame, once, perhaps later and on another
// thread. `request` is not used after the call.
void dispatch(Service& service, uid_t uid, std::string_view request,
              const std::function<void(std::string)>& reply);

}  // namespace junkd::control
