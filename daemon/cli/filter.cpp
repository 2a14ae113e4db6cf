#include "daemon/cli/filter.hpp"

#include <cstdio>

#include "core/ascii.hpp"
#include "core/mail/message_buffer.hpp"
#include "daemon/cli/standard_streams.hpp"
#include "daemon/doors/control/client.hpp"
#include "daemon/doors/tagging/rewriter.hpp"
#include "daemon/doors/tagging/scanner.hpp"

namespace junkd {
namespace {

std::string tagged(std::string_view message, const Settings& own_settings, std::string_view user) {
  MessageBuffer readable;
  readable.append(message);
  Client client(own_settings, Service::Role::reader);
  const Judgement judgement =
      client.scan(readable.view(), {.door = "filter", .recipient = std::string(user)});
  if (judgement.verdict == Verdict::error) throw Error(Fault::unavailable, judgement.reason);
  const Settings settings = client.settings();
  std::string out;
  rewrite(message, tags_for(judgement, settings), own_headers(settings), out);
  return out;
}

}  // namespace

int run_filter(const std::function<Settings()>& load_settings, std::string_view user) {
  std::string message;
  std::string_view input = read_input();
  if (input.empty()) return 0;
  for (; !input.empty() && message.size() < largest_held_message; input = read_input()) message += input;

  try {
    message = tagged(message, load_settings(), user);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "junkd: passing the message on untagged: %s\n",
                 ascii::printable(error.what()).c_str());
  }
  write_output(message);
  for (; !input.empty(); input = read_input()) write_output(input);
  return 0;
}

}  // namespace junkd
