#include "core/mail/bidi.hpp"
#include "tests/core/features/reading.hpp"

namespace junkd::reading {
namespace {

bool shows_disguise(const std::string& message) {
  return has(message, Field::structure, "text:invisible-characters") ||
         has(message, Field::structure, "text:look-alike-letters");
}

TEST(Words, AreFoldedAndCountedOnce) {
  EXPECT_EQ(words(plain("Don't pay $19.95 -- PAY 50% by e-mail. Don’t! Extraordinarily")),
            (Tokens{"don't", "pay", "$19.95", "50%", "by", "e-mail", "extraordinarily"}));
  EXPECT_EQ(words(plain("STRASSE Straße ΟΔΟΣ οδος ПРИВЕТ ﬁne")),
            (Tokens{"strasse", "οδοσ", "привет", "fine"}));
  EXPECT_EQ(words(plain("caf\u00E9 cafe\u0301")), Tokens{"caf\u00E9"});
}

TEST(Words, ComeInPairsToo) {
  EXPECT_EQ(tokens(plain("buy now, buy now"), Field::pairs), (Tokens{"buy now", "now buy"}));
}

TEST(Words, InScriptsWithoutSpacesAreCharacters) {
  EXPECT_EQ(words(plain("代开发票abc、안녕 ไทย")),
            (Tokens{"代", "开", "发", "票", "abc", "안", "녕", "ไ", "ท", "ย"}));
  EXPECT_TRUE(has(plain("代开发票"), Field::pairs, "发 票"));
}

TEST(Words, KeepTheirCapitalsAndPunctuationInOtherFields) {
  EXPECT_EQ(tokens(plain("FREE!!!!! only  $1000\n\nHi"), Field::style),
            (Tokens{"AA!!!", "a", " $99", "^^Aa"}));
  EXPECT_NE(tokens(plain("FREE MONEY TODAY"), Field::fragments),
            tokens(plain("free money today"), Field::fragments));
}

TEST(Charsets, OneTextInFourEncodingsGivesEqualTokens) {
  const std::vector<std::pair<std::string, std::string>> encoded = {{"ISO-2022-JP", "\x1B$BF|K\\8l\x1B(B"},
                                                                    {"Shift_JIS", "\x93\xFA\x96{\x8C\xEA"},
                                                                    {"euc-jp", "\xC6\xFC\xCB\xDC\xB8\xEC"},
                                                                    {"utf-8", "日本語"}};
  for (const auto& [label, bytes] : encoded) {
    const auto message = "Subject: " + bytes + "\n" + part("text/plain; charset=" + label, bytes);
    EXPECT_EQ(words(message), (Tokens{"日", "本", "語"})) << label;
    EXPECT_TRUE(has(message, Field::subject, "日 本")) << label;
    EXPECT_EQ(tokens(message, Field::fragments), tokens(plain("日本語"), Field::fragments)) << label;
  }
}

TEST(Charsets, AreReadAsMailClientsReadThem) {
  EXPECT_EQ(words(part("text/plain; charset=gb2312", "\xB0\x6C")), Tokens{"發"});  // only in GBK
  EXPECT_EQ(words(part("text/plain; charset=iso-8859-1", "\x9Akoda")), Tokens{"škoda"});
  EXPECT_EQ(words(part("text/plain; charset=utf-16", "//5oAGkA", "base64")), Tokens{"hi"});
  EXPECT_EQ(words(part("text/plain; charset=windows-1258", "=E0a", "quoted-printable")), Tokens{"àa"});
  EXPECT_EQ(words(part("text/html", "<meta charset='koi8-r'>\xC4\xC1")), Tokens{"да"});
}

TEST(Charsets, BytesThatDoNotDecodeStillGiveFeatures) {
  EXPECT_EQ(words(part("text/plain; charset=nonsense", "caf\xE9 ok")), (Tokens{"café", "ok"}));
  EXPECT_EQ(words(part("text/plain; charset=iso-2022-jp", "a \xFA b")), (Tokens{"a", "ú", "b"}));
  EXPECT_EQ(words(part("text/plain", "\xB4\xFA\xBF\xAA\xB7\xA2\xC6\xF1")).size(), 4);
}

TEST(Disguises, InvisibleCharactersAreSeenThroughAndRecorded) {
  for (const std::string invisible : {"\u200B", "\u2060", "\u00AD", "\uFEFF", "\u200D"}) {
    const auto message = plain("via" + invisible + "gra");
    EXPECT_EQ(words(message), Tokens{"viagra"});
    EXPECT_TRUE(has(message, Field::structure, "text:invisible-characters"));
  }
  for (const std::string entity :
       {"&#8203;", "&#x2060;", "&shy;", "&zwnj;", "&ZeroWidthSpace;", "&NoBreak;"}) {
    const auto message = html("via" + entity + "gra");
    EXPECT_EQ(words(message), Tokens{"viagra"}) << entity;
    EXPECT_TRUE(has(message, Field::structure, "text:invisible-characters")) << entity;
  }
  EXPECT_TRUE(has("Subject: via\u200Bgra\n", Field::subject, "viagra"));
}

TEST(Disguises, LookAlikeLettersGiveThePlainWord) {
  for (const std::string disguised :
       {"ᴘᴀʏᴘᴀʟ", "pаypаl", "РаyРаl", "ρaypαl", "ｐａｙｐａｌ", "𝐩𝐚𝐲𝐩𝐚𝐥", "🅿🅰🆈🅿🅰🅻", "ⓟⓐⓨⓟⓐⓛ"}) {
    EXPECT_EQ(words(plain(disguised)), Tokens{"paypal"}) << disguised;
    EXPECT_TRUE(has(plain(disguised), Field::structure, "text:look-alike-letters")) << disguised;
  }
  EXPECT_EQ(words(plain("get а сору")), (Tokens{"get", "a", "copy"}));
  EXPECT_EQ(words(plain("paccылкa")), Tokens{"рассылка"});
}

TEST(Disguises, AreNotFoundInHonestWriting) {
  for (const std::string text :
       {"Příliš žluťoučký kůň", "Tiếng Việt rất đẹp", "Привет, сор у нас", "Καλημέρα κόσμε ο", "ılık su",
        "می\u200Cخواهم", "👩\u200D👧 ❤\uFE0F", "preview\u200C \u200C text", "1ª 5µm m²"}) {
    EXPECT_FALSE(shows_disguise(plain(text))) << text;
  }
  EXPECT_EQ(words(plain("Příliš Привет сор")), (Tokens{"příliš", "привет", "сор"}));
}

TEST(Charsets, TheLabelsOfTheEncodingStandardAreKnown) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"windows-949", "\x81\x41", "갂"},  {"ksc5601", "\xB0\xA1", "가"},
      {"x-cp1250", "\x9E", "ž"},          {"x-mac-cyrillic", "\xE4\xE0", "да"},
      {"iso-8859-6-i", "\xE4\xC7", "لا"}, {"ISO_8859-2:1987", "\xBE", "ž"},
      {"latin5", "\x9A\xF0", "šğ"},       {"x-x-big5", "\xA4\xA4", "中"},
      {"sjis", "\x93\xFA", "日"},         {"logical", "\xEC\xE0", "לא"},
      {"koi", "\xC4\xC1", "да"},          {"dos-874", "\xA1", "ก"}};
  for (const auto& [label, bytes, word] : cases) {
    EXPECT_EQ(words(part("text/plain; charset=\"" + label + "\"", bytes)), Tokens{word}) << label;
    EXPECT_TRUE(has("Subject: =?" + label + "?B?" + base64(bytes) + "?=\n", Field::subject, word)) << label;
  }
  EXPECT_EQ(words(part("text/plain; charset=koi8-r", "\xEF\xBB\xBFнет")), Tokens{"нет"});
}

const std::string turned = std::string(right_to_left_override);
const std::string back = std::string(end_of_override);

TEST(Direction, TextThatIsTurnedRoundIsReadAsItIsShown) {
  const Tokens shown = {"your", "jackpot", "waits"};
  EXPECT_EQ(words(plain(turned + "stiaw topkcaj ruoY")), shown);
  EXPECT_EQ(words(plain(turned + "ruoY\njack" + turned + "top" + back + " waits")), shown);
  for (const std::string page :
       {"<p>&#8238;stiaw\ntopkcaj <b>ruoY</b></p>", "<p>&#x202E;ruoY</p>jackpot waits",
        "Your <bdo dir=RTL>top<i>kcaj</i></bdo> waits",
        "Your <bdo dir=rtl>top</bdo><bdo dir=rtl>kcaj</bdo> waits",
        "<style>i{unicode-bidi:bidi-override;direction:rtl}</style>Your <i>topkcaj</i> waits",
        "<p dir=rtl>Your <bdo dir=ltr>jackpot</bdo> waits"}) {
    EXPECT_EQ(by_doubt(html(page)).first, shown) << page;
  }
  EXPECT_TRUE(has("Subject: " + turned + "topkcaj\n", Field::subject, "jackpot"));
  EXPECT_TRUE(
      has("From: " + turned + "laPyaP" + back + " <a@example.org>\n", Field::addresses, "from:paypal"));
}

TEST(Direction, TextThatMayOrMayNotBeTurnedIsReadBothWays) {
  for (const std::string page :
       {"<bdo dir=rtl><div>jackpot</div></bdo>", "<bdo dir=rtl><i style='direction:ltr'>topkcaj</i></bdo>",
        "<style>i:hover{unicode-bidi:bidi-override}</style><i dir=rtl>jackpot</i>",
        "<pre>1 &#8238;\njackpot</pre>"}) {
    EXPECT_TRUE(has(html(page), Field::words, "jackpot")) << page;
    EXPECT_TRUE(has(html(page), Field::words, "topkcaj")) << page;
  }
}

TEST(Direction, ArabicAndHebrewKeepTheirWords) {
  for (const std::string text : {"שלום עולם", "مرحبا بالعالم"}) {
    const auto with_text = [&](const std::string& form) { return replaced(form, "TEXT", text); };
    EXPECT_EQ(tokens(plain(with_text(turned + "TEXT")), Field::pairs), Tokens{text});
    EXPECT_EQ(words(html(with_text("<p dir=rtl>TEXT<p><bdo dir=rtl>TEXT"))), words(plain(text)));
    EXPECT_TRUE(has(plain(with_text("TEXT " + turned)), Field::pairs, text));
    // As a phone writes a number, between U+202D and U+202C.
    EXPECT_TRUE(has(plain(with_text("TEXT \xE2\x80\xAD"
                                    "555-0100" +
                                    back)),
                    Field::words, "555-0100"));
  }
}

}  // namespace
}  // namespace junkd::reading
