// However its input is split, the filter writes the same whole lines, and only of kinds that smtpd knows:
// any other line would end smtpd.
#include "daemon/doors/opensmtpd/filter.hpp"
#include "tests/fuzz/conversation_check.hpp"

namespace {

std::string answer(std::string_view input, std::size_t piece) {
  auto script = junkd::eager_scanner();
  std::string output;
  junkd::opensmtpd::Filter filter(script.scanner(), [&](std::string_view bytes) { output += bytes; });
  for (; !input.empty(); input.remove_prefix(std::min(piece, input.size())))
    filter.receive(input.substr(0, piece));
  return output;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::string output = answer(input, junkd::whole);
  junkd::require(output == answer(input, 1 + size % 7));
  junkd::require(output.empty() || output.ends_with('\n'));
  for (std::string_view rest = output; !rest.empty(); rest.remove_prefix(rest.find('\n') + 1)) {
    junkd::require(rest.starts_with("register|") || rest.starts_with("filter-result|") ||
                   rest.starts_with("filter-dataline|"));
  }
  return 0;
}
