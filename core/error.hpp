#pragma once

#include <sysexits.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace junkd {

// Why something could not be done. The values are the exit codes of sysexits.h.
enum class Fault : std::uint8_t {
  usage = EX_USAGE,
  bad_data = EX_DATAERR,
  no_input = EX_NOINPUT,
  unavailable = EX_UNAVAILABLE,
  bug = EX_SOFTWARE,
  system = EX_OSERR,
  cannot_create = EX_CANTCREAT,
  io = EX_IOERR,
  try_again = EX_TEMPFAIL,
  protocol = EX_PROTOCOL,
  not_permitted = EX_NOPERM,
  config = EX_CONFIG,
};

// A failure that a user can act on. The text names the cause and, where there is one, the cure.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& text) : std::runtime_error(text), fault_(fault) {}
  [[nodiscard]] Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

}  // namespace junkd
