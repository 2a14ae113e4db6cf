#include "daemon/doors/milter/capabilities.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"

namespace junkd::milter {
namespace {

constexpr std::uint32_t oldest_version = 2;
constexpr std::uint32_t newest_version = 6;

struct Step {
  Command command;
  std::uint32_t no_reply;
  std::uint32_t leave_out;  // 0 for the steps that junkd needs
};

constexpr std::array<Step, 9> steps = {{
    {Command::header, 0x80, 0},
    {Command::body, 0x80000, 0},
    {Command::mail, 0x4000, 0},
    {Command::recipient, 0x8000, 0},
    {Command::connect, 0x1000, 0},
    {Command::helo, 0x2000, 0x2},
    {Command::data, 0x10000, 0x200},
    {Command::unknown, 0x20000, 0x100},
    {Command::end_of_headers, 0x40000, 0x40},
}};

// Asked for by name, so that an admin's own lists of macros cannot hide who has authenticated.
std::string macro_requests() {
  constexpr std::uint32_t at_mail = 2;
  constexpr std::uint32_t at_end_of_message = 5;
  return number(at_mail) + "i {auth_authen} {auth_type}" + '\0' + number(at_end_of_message) + 'i' + '\0';
}

}  // namespace

Capabilities::Capabilities(std::string_view offer, std::string& reply) {
  const std::uint32_t version = take_number(offer);
  if (version < oldest_version) {
    throw Error(Fault::protocol, fmt::format("milter version {} is too old; use {} to {}", version,
                                             oldest_version, newest_version));
  }
  actions_ =
      take_number(offer) & (may::add_headers | may::change_headers | may::quarantine | may::choose_macros);

  // Round trips are what a message costs, so each step goes unanswered if it can, or else unsent.
  const std::uint32_t offered = take_number(offer);
  options_ = offered & (option::skip | option::leading_space);
  for (const Step& step : steps) {
    options_ |= (offered & step.no_reply) != 0 ? step.no_reply : offered & step.leave_out;
  }
  put(reply, Reply::negotiate,
      number(std::min(version, newest_version)) + number(actions_) + number(options_) +
          (allow(may::choose_macros) ? macro_requests() : ""));
}

bool Capabilities::expect_reply_to(Command command) const {
  const auto* const step = std::ranges::find(steps, command, &Step::command);
  return step != steps.end() && !include(step->no_reply);
}

}  // namespace junkd::milter
