#include <fmt/core.h>

#include <boost/json/serialize.hpp>
#include <cstdio>
#include <span>

#include "core/ascii.hpp"
#include "core/mail/charsets.hpp"
#include "daemon/cli/commands.hpp"
#include "daemon/doors/control/client.hpp"
#include "daemon/net/parallel.hpp"
#include "daemon/service/explanation_text.hpp"
#include "daemon/service/json.hpp"

namespace junkd::cli {
namespace {

constexpr std::size_t lines_at_once = 8192;

std::string line_for(const Judgement& judgement, const std::string& name, bool json) {
  if (json) {
    std::string storage;
    boost::json::object object = to_json(judgement);
    object["path"] = to_utf8(name, "utf-8", storage);
    return boost::json::serialize(object);
  }
  return ascii::printable(
      fmt::format("{} {} {}{}", name_of(judgement.verdict), posterior_text(judgement.posterior()), name,
                  judgement.reason.empty() ? "" : fmt::format(" ({})", judgement.reason)));
}

// Malformed mail is ordinary input, so what does not look like mail is judged all the same.
FoundMail mail_to_judge(const Arguments& arguments) {
  FoundMail found = named_mail(arguments);
  std::fputs(describe(found.skipped).c_str(), stderr);
  for (const StoredMessage& message : found.messages) {
    if (message.problem == not_mail) warn(message.path + " does not look like mail");
    if (message.problem != not_mail && !message.problem.empty())
      throw Error(Fault::bad_data, message.complaint());
  }
  if (found.messages.empty()) throw Error(Fault::no_input, "there is no mail in what was named");
  return found;
}

}  // namespace

int classify(const Arguments& arguments) {
  const Settings settings = load_settings(arguments.settings);
  const std::string user = arguments.user.value_or("");
  if (arguments.paths.empty() && arguments.index.empty()) {
    const std::string message = read_one_from_standard_input();
    fmt::print("{}\n", line_for(Client(settings, Service::Role::reader).classify(message, user), "-",
                                arguments.json));
    return EX_OK;
  }
  const FoundMail found = mail_to_judge(arguments);
  Client client(settings, Service::Role::reader);
  for (std::span rest = found.messages; !rest.empty();) {
    std::vector<std::string> lines(std::min(rest.size(), lines_at_once));
    for_each_in_parallel(lines.size(), [&](std::size_t i) {
      lines[i] = line_for(client.classify(rest[i].read(), user), rest[i].name(), arguments.json);
    });
    for (const std::string& line : lines) fmt::print("{}\n", line);
    rest = rest.subspan(lines.size());
  }
  return EX_OK;
}

int explain(const Arguments& arguments) {
  const Settings settings = load_settings(arguments.settings);
  std::string message;
  if (arguments.paths.empty()) {
    message = read_one_from_standard_input();
  } else {
    const FoundMail found = mail_to_judge(arguments);
    if (found.messages.size() > 1) {
      throw Error(Fault::usage, fmt::format("explain takes one message, and {} holds {}",
                                            arguments.paths.front(), found.messages.size()));
    }
    message = found.messages.front().read();
  }
  const Explanation explanation =
      Client(settings, Service::Role::reader).explain(message, arguments.user.value_or(""));
  fmt::print("{}",
             arguments.json ? boost::json::serialize(to_json(explanation)) + "\n" : render(explanation));
  return EX_OK;
}

}  // namespace junkd::cli
