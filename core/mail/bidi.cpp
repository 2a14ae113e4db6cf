#include "core/mail/bidi.hpp"

#include <unicode/ubidi.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

// Returns `text` if ICU fails.
icu::UnicodeString reordered(const icu::UnicodeString& text, UBiDiReorderingMode mode, UBiDiLevel level) {
  const icu::LocalUBiDiPointer bidi(ubidi_open());
  UErrorCode status = U_ZERO_ERROR;
  ubidi_setReorderingMode(bidi.getAlias(), mode);
  ubidi_setPara(bidi.getAlias(), text.getBuffer(), text.length(), level, nullptr, &status);
  icu::UnicodeString result;
  const auto size = ubidi_writeReordered(bidi.getAlias(), result.getBuffer(text.length()), text.length(),
                                         UBIDI_KEEP_BASE_COMBINING, &status);
  result.releaseBuffer(U_SUCCESS(status) ? size : 0);
  return U_SUCCESS(status) ? result : text;
}

// ICU would take quadratic time to pair brackets, and to leave out the controls itself.
icu::UnicodeString simplified(const icu::UnicodeString& text, bool keeps_controls) {
  icu::UnicodeString simple;
  for (int at = 0; at < text.length(); ++at) {
    const char16_t unit = text[at];
    if (!keeps_controls && u_hasBinaryProperty(unit, UCHAR_BIDI_CONTROL)) continue;
    simple += u_getBidiPairedBracket(unit) == unit ? unit : u' ';
  }
  return simple;
}

}  // namespace

std::string in_reading_order(std::string text) {
  if (!has_override(text)) return text;
  std::string result;
  for (std::string_view rest = text; !rest.empty();) {
    const auto line = rest.substr(0, rest.find('\n'));
    if (has_override(line)) {
      const auto written = simplified(icu::UnicodeString::fromUTF8(line), true);
      const UBiDiLevel level = ubidi_getBaseDirection(written.getBuffer(), written.length()) == UBIDI_RTL;
      const auto shown = simplified(reordered(written, UBIDI_REORDER_DEFAULT, level), false);
      reordered(shown, UBIDI_REORDER_INVERSE_LIKE_DIRECT, level).toUTF8String(result);
    } else {
      result += line;
    }
    if (take_until(rest, '\n').end() != std::string_view(text).end()) result += '\n';
  }
  return result;
}

}  // namespace junkd
