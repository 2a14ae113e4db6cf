// Any text is a page and a link, and what is read from it is text again.

#include <cstdint>
#include <cstdlib>

#include "core/features/page_reader.hpp"
#include "core/mail/url.hpp"
#include "core/mail/utf8.hpp"

namespace junkd {
namespace {

void require_valid(std::string_view text) {
  if (valid_prefix(text).size() != text.size()) std::abort();
}

class Checker final : public PageListener {
  void element(std::string_view tag, std::span<const html::Attribute> attributes, css::Sight /*sight*/,
               std::string_view base) override {
    require_valid(tag);
    const Url from = read_url(base);
    for (const auto& [name, value] : attributes) {
      require_valid(name);
      for (const std::string& link : links_inside(read_url(value, &from).rest))
        require_valid(read_url(link).host);
    }
  }
  void text(std::string_view piece, css::Sight /*sight*/) override { require_valid(piece); }
  void script(std::string_view code) override { require_valid(code); }
  void oddity(std::string_view /*name*/) override {}
};

}  // namespace
}  // namespace junkd

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  junkd::Checker checker;
  junkd::read_page(junkd::made_valid({reinterpret_cast<const char*>(data), size}), checker);
  return 0;
}
