#pragma once

#include <string>
#include <string_view>

#include "core/error.hpp"
#include "daemon/doors/spamd/request.hpp"
#include "daemon/service/reports.hpp"
#include "daemon/settings/settings.hpp"

// Replies, to the letter as spamc and Exim parse them.
namespace junkd::spamd {

constexpr std::string_view pong = "SPAMD/1.5 0 PONG\r\n";

// `body` is what the verb asks for: symbols, a report, headers or the message.
std::string scan_reply(const Request& request, const Judgement& judgement, const Settings& settings,
                       std::string body);

// Without an outcome, nothing was asked of junkd.
std::string tell_reply(std::optional<TeachReport::Outcome> outcome);

// The status line alone: spamc does not act on its number, and would take anything more for success.
std::string error_reply(const Error& error);

}  // namespace junkd::spamd
