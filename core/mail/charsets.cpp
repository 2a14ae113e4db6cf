#include "core/mail/charsets.hpp"

#include <array>
#include <map>

#include "core/mail/text_search.hpp"
#include "core/mail/utf8.hpp"

namespace junkd {
namespace {

constexpr std::size_t max_label_size = 40;
constexpr std::size_t max_open_converters = 64;  // for each thread

// The labels of the WHATWG Encoding standard (section 4.2) that iconv does not know, or takes for less than
// the superset that senders really use. Mail that claims to be ASCII and is not is mostly UTF-8.
constexpr auto labels_by_charset = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"utf-8", "utf8 us-ascii ascii ansi_x3.4-1968"},
    {"utf-7", "unicode-1-1-utf-7"},
    {"utf-16", "csunicode iso-10646-ucs-2 ucs-2 unicode unicodefeff"},
    {"utf-16be", "unicodefffe"},
    {"iso-8859-2", "iso_8859-2:1987"},
    {"iso-8859-3", "iso_8859-3:1988"},
    {"iso-8859-4", "iso_8859-4:1988"},
    {"iso-8859-5", "iso_8859-5:1988"},
    {"iso-8859-6", "csiso88596e csiso88596i iso-8859-6-e iso-8859-6-i iso_8859-6:1987"},
    {"iso-8859-7", "iso_8859-7:1987 sun_eu_greek"},
    {"iso-8859-8", "csiso88598e csiso88598i iso-8859-8-e iso-8859-8-i iso_8859-8:1988 logical visual"},
    {"iso-8859-15", "csisolatin9 l9"},
    {"koi8-r", "koi koi8 koi8_r"},
    {"koi8-ru", "koi8-u"},
    {"macintosh", "x-mac-roman"},
    {"mac-cyrillic", "x-mac-cyrillic x-mac-ukrainian"},
    {"cp874", "dos-874 iso-8859-11 iso8859-11 iso885911 tis-620"},
    {"cp1250", "x-cp1250"},
    {"cp1251", "x-cp1251"},
    {"cp1252",
     "cp819 csisolatin1 ibm819 iso-8859-1 iso-ir-100 iso8859-1 iso88591 iso_8859-1 iso_8859-1:1987 l1 latin1 "
     "x-cp1252 x-user-defined"},
    {"cp1253", "x-cp1253"},
    {"cp1254",
     "csisolatin5 iso-8859-9 iso-ir-148 iso8859-9 iso88599 iso_8859-9 iso_8859-9:1989 l5 latin5 x-cp1254"},
    {"cp1255", "x-cp1255"},
    {"cp1256", "x-cp1256"},
    {"cp1257", "x-cp1257"},
    {"cp1258", "x-cp1258"},
    {"gb18030", "chinese csgb2312 csiso58gb231280 gb2312 gb_2312 gb_2312-80 gbk iso-ir-58 x-gbk"},
    {"big5-hkscs", "big5 cn-big5 csbig5 x-x-big5"},
    {"euc-jp-ms", "cseucpkdfmtjapanese euc-jp x-euc-jp"},
    {"iso-2022-jp-3", "csiso2022jp iso-2022-jp"},
    {"cp932", "csshiftjis ms_kanji shift-jis shift_jis sjis x-sjis"},
    {"cp949",
     "cseuckr csksc56011987 euc-kr iso-ir-149 korean ks_c_5601-1987 ks_c_5601-1989 ksc5601 ksc_5601 "
     "windows-949"},
});

std::string_view iconv_name_of(std::string_view label) {
  for (auto [name, labels] : labels_by_charset) {
    while (!labels.empty()) {
      if (take_until(labels, ' ') == label) return name;
    }
  }
  return label;
}

struct Charset {
  std::string name = "utf-8";
  Converter converter;  // none for UTF-8
};

// Opening a converter loads a shared library, so each thread keeps the ones that it has used.
const Charset& charset_for(std::string_view label) {
  thread_local std::map<std::string, Charset> charsets;
  if (charsets.size() > max_open_converters) charsets.clear();
  const auto [entry, is_new] = charsets.try_emplace(ascii::lower(label.substr(0, max_label_size)));
  if (!is_new) return entry->second;

  const std::string name(iconv_name_of(entry->first));
  const bool is_plain_name =
      std::ranges::all_of(name, [](char c) { return is_alphanumeric(c) || c == '-' || c == '_'; });
  if (!name.empty() && is_plain_name && name != "utf-8") {
    if (Converter converter(name); converter) entry->second = {name, std::move(converter)};
  }
  return entry->second;
}

// Whether the label alone shows that ASCII bytes stand for themselves, as they do not in UTF-7 or ISO 2022.
bool extends_ascii(std::string_view charset) {
  return charset.starts_with("iso-8859") || charset.starts_with("windows-125");
}

}  // namespace

std::string_view known_charset(std::string_view label) {
  return charset_for(ascii::trim(take_until(label, '*'), "\" ")).name;
}

std::string_view to_utf8(std::string_view bytes, std::string_view charset, std::string& storage) {
  if (!extends_ascii(charset) || !is_ascii(bytes)) {
    if (const auto& converter = charset_for(charset).converter; converter) {
      converter.convert(bytes, storage);
      bytes = storage;
    }
  }
  if (valid_prefix(bytes).size() == bytes.size()) return bytes;
  return storage = made_valid(bytes);
}

}  // namespace junkd
