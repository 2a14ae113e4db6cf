#include "core/features/letters.hpp"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/uspoof.h>

#include <array>
#include <atomic>
#include <bit>
#include <string_view>

#include "core/error.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

using Kind = Letter::Kind;

template <typename Open>
auto from_icu(Open open) {
  UErrorCode status = U_ZERO_ERROR;
  const auto* opened = open(status);
  if (U_FAILURE(status))
    throw Error(Fault::system, std::string("ICU cannot load its data: ") + u_errorName(status));
  return opened;
}

const icu::Normalizer2& folding() {
  static const auto* const normaliser = from_icu(icu::Normalizer2::getNFKCCasefoldInstance);
  return *normaliser;
}

// Small capitals and boxed letters have neither a decomposition nor a confusable: only their names tell.
char twin_by_name(UChar32 character) {
  std::array<char, 128> buffer{};
  UErrorCode status = U_ZERO_ERROR;
  u_charName(character, U_UNICODE_CHAR_NAME, buffer.data(), buffer.size() - 1, &status);
  const std::string_view name = buffer.data();
  const auto stem = name.substr(0, name.size() - 1);
  const bool is_twin = stem == "LATIN LETTER SMALL CAPITAL " || stem.ends_with(" LATIN CAPITAL LETTER ");
  return is_twin ? ascii::lower(name.back()) : '\0';
}

char twin_by_shape(UChar32 character) {
  static const auto* const checker = from_icu([](UErrorCode& status) { return uspoof_open(&status); });
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeString skeleton;
  uspoof_getSkeletonUnicodeString(checker, 0, icu::UnicodeString(character), skeleton, &status);
  // The skeletons of 'm' and 'I' are "rn" and "l".
  if (skeleton == icu::UnicodeString(u"rn")) return 'm';
  if (skeleton.length() != 1 || skeleton[0] >= 0x80 || !is_letter(static_cast<char>(skeleton[0])))
    return '\0';
  return skeleton[0] == 'l' && u_isupper(character) ? 'i' : ascii::lower(static_cast<char>(skeleton[0]));
}

Kind kind_of(UChar32 character) {
  const auto category = U_GET_GC_MASK(character);
  if ((category & (U_GC_SC_MASK | U_GC_SO_MASK)) != 0) return Kind::alone;
  if ((category & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) == 0) return Kind::separator;
  const auto width = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
  if (width == U_EA_WIDE || u_getIntPropertyValue(character, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT)
    return Kind::alone;
  UErrorCode status = U_ZERO_ERROR;
  const auto script = uscript_getScript(character, &status);
  return script == USCRIPT_LATIN ? Kind::latin : script == USCRIPT_CYRILLIC ? Kind::cyrillic : Kind::other;
}

Letter look_up(UChar32 character) {
  UErrorCode status = U_ZERO_ERROR;
  const auto folded = folding().normalize(icu::UnicodeString(character), status);
  if (folded.isEmpty()) return {Kind::invisible, false, 0, 0};

  const bool is_single = folded.countChar32() == 1;
  const auto plain = is_single ? folded.char32At(0) : character;
  auto kind = kind_of(plain);
  if (plain < 0x80 && !is_alphanumeric(static_cast<char>(plain))) kind = Kind::separator;

  // Latin letters before the phonetic alphabet, such as Turkish dotless i, are everyday spelling.
  constexpr UChar32 phonetic_letters = 0x250;
  constexpr UChar32 boxed_letters = 0x1F150;
  constexpr UChar32 boxed_letters_end = 0x1F18A;
  char twin = '\0';
  if (plain < 0x80) {
    if (is_letter(static_cast<char>(plain)) && character >= phonetic_letters) twin = static_cast<char>(plain);
  } else if (plain >= boxed_letters && plain < boxed_letters_end) {
    twin = twin_by_name(plain);
    kind = Kind::latin;
  } else if (kind >= Kind::latin && plain >= phonetic_letters) {
    if (kind == Kind::latin) twin = twin_by_name(plain);
    if (twin == '\0') twin = twin_by_shape(character);
  }
  const bool needs_context = kind >= Kind::latin && (!is_single || u_getCombiningClass(character) != 0);
  return {kind, needs_context, static_cast<char16_t>(twin), static_cast<char32_t>(plain)};
}

}  // namespace

Letter letter_of(char32_t character) {
  // All zeros at first, so only the pages of the scripts that are seen take memory.
  static std::array<std::atomic<std::uint64_t>, UCHAR_MAX_VALUE + 1> known;
  auto& entry = known[character];
  if (const auto bits = entry.load(std::memory_order_relaxed); bits != 0) return std::bit_cast<Letter>(bits);
  const auto letter = look_up(static_cast<UChar32>(character));
  entry.store(std::bit_cast<std::uint64_t>(letter), std::memory_order_relaxed);
  return letter;
}

void normalise(std::string& word) {
  UErrorCode status = U_ZERO_ERROR;
  const auto folded = folding().normalize(icu::UnicodeString::fromUTF8(word), status);
  icu::UnicodeString kept;
  for (int i = 0; i < folded.length(); ++i) {
    const bool is_loose_accent = folded[i] >= 0x300 && folded[i] < 0x370;
    if (!is_loose_accent) kept += folded[i];
  }
  word.clear();
  kept.toUTF8String(word);
}

}  // namespace junkd
