#include "tests/core/features/reading.hpp"

namespace junkd::reading {
namespace {

// Each case has the word TEXT, and `sight` says what becomes of it.
void expect_sight(std::string_view sight, const std::vector<std::string>& pages) {
  for (const std::string& page : pages) {
    const auto message = html("<p>hello</p>" + page);
    const auto [shown, doubtful] = by_doubt(message);
    std::string found;
    if (std::ranges::count(shown, "text") > 0) found += "shown";
    if (std::ranges::count(doubtful, "text") > 0) found += "doubtful";
    if (has(message, Field::hidden, "text")) found += "hidden";
    EXPECT_EQ(found, sight) << page.substr(0, 200);
  }
}

std::string styled(const std::string& style) { return "<div style='" + style + "'>TEXT</div>"; }
std::string ruled(const std::string& sheet) {
  return "<div id=o><div class='p q' data-k=some-thing>TEXT</div></div><style>" + sheet + "</style>";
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

TEST(Html, TextAfterTheEndOrAfterBrokenMarkupIsRead) {
  for (const std::string before :
       {"<html><body></body></html>", "<p <b>", "</>", "<![if x]>", "<?xml x?>", "\x01\x0C", "<!-->",
        "<!--->", "<!-- x --!>", "<!x>", "&#0;&#xD800;", "<meta charset=utf-16>"}) {
    EXPECT_TRUE(has(html("<p>x</p>" + before + " payload <!-- y -->"), Field::words, "payload")) << before;
  }
}

TEST(Html, EveryNamedReferenceIsResolved) {
  EXPECT_EQ(
      words(
          html("&fjlig;ord &Zcaron;ofie&Tab;a&NewLine;&dollar;5&period;50 &eacutet&eacute &#x9A;e &pscr;ay")),
      (Tokens{"fjord", "žofie", "a", "$5.50", "été", "še", "pay"}));
}

TEST(Sight, SelectorsAndTheCascadeHideAsInABrowser) {
  expect_sight(
      "hidden",
      {ruled(".p{display:none}"), ruled("body .p{display:none}"), ruled("#o>div{display:none}"),
       ruled("div.q.p{display:none}"), ruled("[data-k]{display:none}"), ruled("[data-k^=some]{display:none}"),
       ruled("[data-k$='ing'][data-k*=\"e-t\"][data-k|=some][class~=q]{display:none}"),
       ruled("html * * *{display:none}"), ruled(".p{display:none ! IMPORTANT} #o .p{display:block}"),
       ruled("#o .p{display:none} .p.q{display:block}"), ruled(".q{display:block} .p{display:none}"),
       ruled("@media only screen,print{.p{display:none}}"),
       ruled("<!-- a{b:'}'} /* } */ .\\70{dis\\70 lay:/**/none} -->"),
       ruled("@import url(//a.example/b;c);.p{display:none"),
       ruled(".p{display:none} @media print{.p{display:block}}"),
       "<style>.p{display:none!important}</style><p class=p style='display:block'>TEXT",
       "<style>tbody>tr>td{display:none}</style><table><td>TEXT"});
  expect_sight("shown",
               {ruled(".p{display:none} body .p{display:block}"), ruled("body>.p{display:none}"),
                ruled("p.p,.p.z,#o.p,.z .p,[data-k=some]{display:none}"),
                ruled(".p{display:block!important} #o .p{display:none}"), ruled(".p::before{display:none}"),
                ruled("@font-face{display:none} a{b:'}.p{display:none}'}"),
                ruled("@media (max-width:600px){.p{font-size:18px;width:100%}}"),
                ruled("@media (prefers-color-scheme: dark){div{color:#fff;background:#000}}"),
                "<style media=print>div{display:none}</style><div>TEXT",
                "<!--<style>div{display:none}</style>--><div>TEXT"});
}

TEST(Sight, ValuesHideAsInABrowser) {
  expect_sight("hidden", {styled("color:hsl(0,0%,100%)"),
                          styled("color:hsl(90deg 50% 99.5%)"),
                          styled("color:#0000"),
                          styled("color:#00000003"),
                          styled("color:rgba(0,0,0,.02)"),
                          styled("color:rgb(0 0 0 / 0%)"),
                          styled("color:Teal;background:#008080"),
                          styled("color:#808080;background:rgba(0,0,0,.5)"),
                          styled("font-size:calc(1em - 16px)"),
                          styled("font-size:calc((2px + 2px)*0.25)"),
                          styled("font:0/0 a"),
                          styled("opacity:calc(1 - 1)"),
                          styled("position:absolute;clip:rect(1px,1px,1px,1px)"),
                          styled("clip-path:inset(50%)"),
                          styled("clip-path:circle(0)"),
                          styled("transform:scale(0)"),
                          styled("transform:scaleY(0.0)"),
                          styled("text-indent:-9999px"),
                          "<details><summary>a</summary>TEXT</details>",
                          "<details><summary>a</summary><summary>TEXT</summary></details>",
                          "<template><td>TEXT</template>"});
  expect_sight("shown",
               {styled("color:hsl(0,0%,20%)"), styled("font-size:calc(1px + 1em)"), styled("clip-path:none"),
                styled("color:windowtext;font:bold 10pt/1.2 Arial;margin:0 "
                       "auto;padding:1em;min-width:600px;mso-line-height-rule:exactly"),
                styled("width:600px;overflow:hidden;-webkit-text-size-adjust:none;--mine:0"),
                "<details open><summary>a</summary>TEXT</details>",
                "<details><summary><b>TEXT</b></summary></details>",
                "<div style='color:white'><a href=x>TEXT</a></div>", "<div bgcolor=black>TEXT</div>"});
}

TEST(Sight, WhatCannotBeWorkedOutIsDoubtful) {
  expect_sight("doubtful", {styled("filter:opacity(0)"),
                            styled("invented-tomorrow:1"),
                            styled("--s:0;font-size:var(--s)"),
                            styled("color:oklch(100% 0 0)"),
                            styled("color:#e4e4e4"),
                            styled("font-size:5px"),
                            styled("line-height:0"),
                            styled("letter-spacing:-1em"),
                            styled("height:9px;overflow:auto"),
                            styled("position:absolute"),
                            styled("margin-left:9999px"),
                            styled("background:url(a.png)"),
                            styled("animation:fade 0s forwards"),
                            ruled(".p:nth-child(n){display:none}"),
                            ruled("p+div{display:none}"),
                            ruled("#o{.p{display:none}}"),
                            ruled("@media (min-width:1px){.p{display:none}}"),
                            ruled("@supports (color:red){.p{display:none}}"),
                            ruled("@import 'data:text/css,a';"),
                            "<canvas>TEXT</canvas>",
                            "<svg><desc>TEXT</desc></svg>",
                            "<span style='color:white;background:black'><div>TEXT</div></span>",
                            repeated("<div>", 300) + "TEXT"});
}

TEST(Sight, WhatOnlySeemsHiddenIsStillRead) {
  expect_sight("doubtful",
               {ruled(".p{display:none} .p:not(.z){display:block}"), ruled(".p,:invented{display:none}"),
                ruled(".P{display:none}"), ruled(".p{display:none} @layer{.p{display:block!important}}"),
                styled("display:none none"), styled("display:none;all:revert"),
                styled("color:rgb(255,255 255)"), styled("color:white;text-shadow:0 0 red"),
                styled("font-size:1px;zoom:16"), styled("font-size:1"), styled("left:-9999px"),
                styled("clip:rect(0,0,0,0)"), styled("height:0;overflow:hidden;min-height:9em"),
                styled("opacity:0;display:contents"), "<span style='height:0;overflow:hidden'>TEXT</span>",
                "<div style='margin-left:-9999px'>" + styled("position:fixed;left:0")});
  const auto spaced_out = "<p>hello</p><div style='text-indent:-9999px'><br>" + numbered("payload", 30, " ");
  EXPECT_EQ(by_doubt(html(spaced_out)).second.size(), 30);
  EXPECT_EQ(by_doubt(html("<div hidden>" + numbered("payload", 30, " "))).second.size(), 30);
}

TEST(Sight, MisnestedTagsHoldWhatTheyHoldInABrowser) {
  expect_sight("hidden", {"<p><font color=white>a<p>TEXT", "<b><div hidden></b>TEXT",
                          "<span><div hidden></span>TEXT", "<div hidden><table><td></div>TEXT",
                          "<table><td hidden><p></tr2>TEXT", "<p>TEXT<body style='font-size:0'>",
                          "<div hidden hidden=x style='color:red' style='display:block'>TEXT"});
  expect_sight("shown", {"<table hidden>TEXT</table>", "<p hidden><div>TEXT", "<ul><li hidden><li>TEXT",
                         "<td hidden>TEXT", "<table><td hidden><td>TEXT", "<a hidden><a>TEXT",
                         "<b hidden><div></b>TEXT", "<h1 hidden></h2>TEXT", "<svg hidden><p>TEXT",
                         "<xmp><p hidden></xmp>TEXT", "<form><form hidden>TEXT"});
}

TEST(Sight, AWordThatIsPartlyDoubtfulStaysWhole) {
  EXPECT_EQ(by_doubt(html("a j<i style='x:y'>a</i>c<i style='x:y'>kp</i>ot b <i style='x:y'>c </i>d")),
            std::pair(Tokens{"a", "b", "d"}, Tokens{"jackpot", "c"}));
}

TEST(Sight, DoubtfulTextAndShownTextCannotCrowdEachOtherOut) {
  const auto filler = numbered("good", 3000, " ");
  EXPECT_EQ(by_doubt(html(styled("x:y") + "<div style='x:y'>" + filler + "</div>payload")).first,
            Tokens{"payload"});
  EXPECT_EQ(by_doubt(html(styled("x:y") + filler)).second, Tokens{"text"});
}

TEST(Sight, ThousandsOfRulesAreMatchedUnlessTheyAreMadeToBeSlow) {
  const auto elements = repeated("<p>a", 5000);
  expect_sight("hidden", {"<style>" + numbered("body .c", 5000, "{opacity:0}") + "</style>" + elements +
                          "<p class=c4999>TEXT"});
  const auto slow = "<style>" + numbered(".c", 5000, " p{opacity:0}") + "</style>" + elements + "<p>TEXT";
  expect_sight("doubtful", {slow});
  EXPECT_TRUE(has(html(slow), Field::structure, "html:tangled"));
}

}  // namespace
}  // namespace junkd::reading
