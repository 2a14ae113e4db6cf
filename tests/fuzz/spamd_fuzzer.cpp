// Any bytes get a status line or nothing, and a request that succeeds whole does so in pieces too.
#include <spdlog/spdlog.h>

#include "daemon/doors/spamd/session.hpp"
#include "tests/fuzz/conversation_check.hpp"

namespace {

using namespace junkd;

std::string answer(std::string_view input, std::size_t piece) {
  auto script = eager_scanner();
  spamd::Session session(
      {script.scanner(), [&](std::string_view, std::string_view) { return Explanation{script.judgement}; },
       [](const TeachRequest&, const std::function<void(TeachReport)>& done) { done({.items = {{}}}); }},
      {});
  Transcript transcript = converse(session, input, piece);
  half_close(session, transcript);
  return transcript.reply;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  spdlog::set_level(spdlog::level::off);
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::string reply = answer(input, whole);
  require(reply.empty() || reply.starts_with("SPAMD/1."));
  if (reply.starts_with("SPAMD/1.1 0 ")) require(reply == answer(input, 1));
  return 0;
}
