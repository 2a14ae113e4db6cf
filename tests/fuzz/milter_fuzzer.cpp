// Any bytes get the same answer, or the same refusal, however they are split.
#include "daemon/doors/milter/session.hpp"
#include "tests/fuzz/conversation_check.hpp"

namespace {

std::string answer(std::string_view input, std::size_t piece) try {
  auto script = junkd::eager_scanner();
  junkd::milter::Session session(script.scanner());
  std::string all = junkd::converse(session, input, piece).reply;
  for (const auto& scan : script.scans) all += scan.message;
  return all;
} catch (const junkd::Error& error) {
  return error.what();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  junkd::require(answer(input, junkd::whole) == answer(input, 1 + size % 7));
  return 0;
}
