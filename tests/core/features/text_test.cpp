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

TEST(Html, WordsSplitByTagsOrEntitiesAreWhole) {
  for (const std::string split :
       {"vi<b></b>agra", "vi<!-- x -->agra", "v<zzz>i</zzz>agra", "&#118;i&#x61;gra",
        "vi<span style='display:none'>x y</span>agra", "vi<div hidden>x</div>agra"}) {
    EXPECT_EQ(words(html("<div>" + split)), Tokens{"viagra"}) << split;
  }
  EXPECT_TRUE(has(html("vi<b></b>agra"), Field::structure, "html:split-word"));
  EXPECT_FALSE(has(html("<b>one</b> two<br>three"), Field::structure, "html:split-word"));
  EXPECT_EQ(words(html("a<br>b<p>c</p><table><td>d<td>e</table><i>f</i> <i>g</i>&nbsp;h")),
            (Tokens{"a", "b", "c", "d", "e", "f", "g", "h"}));
}

TEST(Html, HiddenTextHasAFieldOfItsOwn) {
  for (const std::string attributes :
       {"style='display: NONE !important'", "style='visibility:hidden'", "style='font-size:0'",
        "style='font:1px serif'", "style='font-size:5%'", "style='opacity:0.0'", "style='color:#FFF'",
        "style='color:rgb(254, 254, 254)'", "style='color:transparent'", "style='background:black'",
        "style='max-height:0;overflow:hidden'", "style='position:absolute;left:-9999px'", "hidden",
        "class='other gone'", "id=away"}) {
    const auto message = html("<style>/* x */ div.gone, #away {display:none}</style><p>seen</p><div " +
                              attributes + "><b>secret</b></div>again");
    EXPECT_EQ(words(message), (Tokens{"seen", "again"})) << attributes;
    EXPECT_EQ(tokens(message, Field::hidden), Tokens{"secret"}) << attributes;
  }
  EXPECT_TRUE(has(html("<font color=white>x</font>"), Field::structure, "hidden:background-colour"));
  EXPECT_EQ(words(html("<title>a</title><script>b</script><style>c</style><!-- d --><p>e")), Tokens{"e"});
}

TEST(Html, HidingEndsWhereABrowserEndsIt) {
  for (const std::string hiding : {"<div hidden></BODY></html>", "<div hidden/>", "<div hidden><head/>"}) {
    EXPECT_EQ(words(html("<body><p>seen</p>" + hiding + "secret")), Tokens{"seen"}) << hiding;
  }
  EXPECT_EQ(words(html("<p><wbr hidden><img hidden/>seen")), Tokens{"seen"});
}

TEST(Html, StyleIsInherited) {
  for (const std::string visible :
       {"<div style='font-size:0'><p style='font-size:14px'>seen</p></div>",
        "<div style='visibility:hidden'><p style='visibility:visible'>seen</p></div>",
        "<table bgcolor=navy><td><font color=white>seen</font></table>",
        "<div style='background:url(a.png)'><p style='color:white'>seen</p></div>",
        "<style>.a{display:none}</style><p class=a style='display:block'>seen</p>",
        "<style>@media print{.a{display:none}}</style><p class=a>seen</p>", "<p style='height:0'>seen</p>"}) {
    EXPECT_EQ(words(html(visible)), Tokens{"seen"}) << visible;
  }
  EXPECT_EQ(words(html("<div style='font-size:0'><p style='font-size:2em'>x</p></div>")), Tokens{});
  EXPECT_EQ(words(html("<div style='display:none'><p style='display:block'>x</p></div>")), Tokens{});
}

TEST(Html, HiddenWordsLeaveTheVisibleFieldsAlone) {
  const std::string offer = "<p>Cheap pills, order now!</p>";
  const auto padded = html("<div style='display:none'>" + numbered("good", 2000, " ") + "</div>" + offer);
  for (const auto field : {Field::words, Field::pairs, Field::fragments}) {
    EXPECT_EQ(tokens(padded, field), tokens(html(offer), field));
  }
}

TEST(Html, LongRunsReadLikeShortOnes) {
  const auto message = html(
      "<p title=\"a > long quoted value goes here\"                     style=\"margin:0; padding:0; "
      "display:none\">this sentence is not shown</p>but this long sentence is &amp; stays");
  EXPECT_EQ(words(message), (Tokens{"but", "this", "long", "sentence", "is", "stays"}));
  for (const std::string sign : {"&#x100000;", "&#1048576;", "\U00100000"}) {
    EXPECT_EQ(words(html("<p hidden>these words are well hidden</p>" + sign + " seen")), Tokens{"seen"})
        << sign;
  }
}

TEST(Html, TextAfterTheEndOrAfterBrokenMarkupIsRead) {
  for (const std::string before :
       {"<html><body></body></html>", "<p <b>", "</>", "<![if x]>", "<?xml x?>", "\x01\x0C", "<!-->",
        "<!--->", "<!-- x --!>", "<!x>", "&#0;&#xD800;", "<meta charset=utf-16>"}) {
    EXPECT_TRUE(has(html("<p>x</p>" + before + " payload <!-- y -->"), Field::words, "payload")) << before;
  }
}

TEST(Links, GiveTheirHostsAndPaths) {
  EXPECT_EQ(tokens(html("<a href='HTTPS://Shop.Example.org/buy?now'>x</a>"), Field::links),
            (Tokens{"link:https:", "link:shop.example.org", "link:org", "link:example.org", "path:buy",
                    "path:now"}));
  const auto written = plain("see http://bank.example@192.0.2.7:81/ today");
  for (const auto* token : {"link:(user name)", "link:(port)", "link:(numeric host)", "link:192.0.2."}) {
    EXPECT_TRUE(has(written, Field::links, token));
  }
  EXPECT_TRUE(has(html("<img src=//cdn.example/a>"), Field::links, "image:cdn.example"));
}

}  // namespace
}  // namespace junkd::reading
