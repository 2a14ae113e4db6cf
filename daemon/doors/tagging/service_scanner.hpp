#pragma once

#include "daemon/doors/tagging/scanner.hpp"
#include "daemon/service/service.hpp"

namespace junkd {

inline Scanner scanner_of(Service& service) {
  return {[&service] { return service.settings(); },
          [&service](std::string_view message, const Envelope& envelope) {
            return service.scan(message, envelope);
          }};
}

}  // namespace junkd
