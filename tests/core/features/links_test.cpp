#include "tests/core/features/reading.hpp"

namespace junkd::reading {
namespace {

std::string linking(const std::string& target) { return html("<a href=\"" + target + "\">x</a>"); }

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

TEST(Links, GiveTheHostThatABrowserGoesTo) {
  for (const std::string target :
       {"https://%70rize%2Eexample.net/", "https&colon;//prize&period;example&#46;net",
        " ht\ttps://pri\nze.example.net", "https://prize。example．net", "https:prize.example.net",
        "https:\\\\prize.example.net\\a", "HTTP:/\\/PRIZE.example.net.", "\\\\prize.example.net",
        "https://a@b.example:c@prize.example.net:443", "https://prize.example.net#@b.example",
        "https://pri&shy;ze.ｅxample.net", "https://prize%E3%80%82example.net"}) {
    EXPECT_EQ(std::ranges::count(by_doubt(linking(target), Field::links).first, "link:prize.example.net"), 1)
        << target;
  }
  for (const std::string host : {"bücher", "BÜCHER", "b%C3%BCcher", "xn--bcher-kva"}) {
    EXPECT_TRUE(
        has(linking("https://" + host + ".example.net/"), Field::links, "link:xn--bcher-kva.example.net"));
  }
  for (const std::string address : {"3221225991", "0xC0.0.2.07", "192.519"}) {
    EXPECT_TRUE(has(linking("http://" + address), Field::links, "link:192.0.2.7"));
  }
  EXPECT_TRUE(has(linking("http://[2001:db8::1]:80/"), Field::links, "link:2001:db8::1"));
  EXPECT_TRUE(has(linking("http://a.b.owner.s3.amazonaws.com"), Field::links, "link:owner.s3.amazonaws.com"));
}

TEST(Links, AreFoundInPlainText) {
  for (const std::string text : {"see https:prize.example.net, now", "<https://prize。example。net/a>",
                                 "请看http://prize.example.net谢谢", "http://prize.example.net/路",
                                 "at 10:30 http:\\\\prize.example.net"}) {
    EXPECT_TRUE(has(plain(text), Field::links, "link:prize.example.net")) << text;
  }
  EXPECT_TRUE(has(plain("https://bücher.example.net/"), Field::links, "link:xn--bcher-kva.example.net"));
  EXPECT_TRUE(has(plain("http://пример.рф today"), Field::links, "link:xn--e1afmkfd.xn--p1ai"));
  EXPECT_EQ(tokens(plain("Note: HTTP: a protocol"), Field::links), Tokens{});
}

TEST(Links, FollowARefreshAndTheBase) {
  for (const std::string content : {"0;url=https://prize.example.net/",
                                    "5 , URL = 'https://prize.example.net'", "1; //prize.example.net"}) {
    EXPECT_TRUE(has(html("<meta content=\"" + content + "\" http-equiv=Refresh>"), Field::links,
                    "link:prize.example.net"))
        << content;
  }
  const auto based =
      html("<img src=decoy.example/a><a href='https:claim'><base href='https://prize.example.net/'>");
  EXPECT_TRUE(has(based, Field::links, "image:prize.example.net"));
  EXPECT_FALSE(has(based, Field::links, "image:decoy.example"));
  EXPECT_FALSE(has(based, Field::links, "link:claim"));
}

TEST(Links, InsideOthersCountAgainstAMessageButNotForIt) {
  for (const std::string rest :
       {"?url=https%3A%2F%2Fprize.example.net%2Fa&amp;b=1", "?a=1&q=HTTP://prize.example.net&b=c",
        "?u=//prize.example.net",
        "?u=https%3A%2F%2Fb.example%2F%3Fq%3Dhttps%253A%252F%252F%2570rize.example.net",
        "?to=prize.example.net/a", "v2/url?u=https-3A__prize.example.net_a&d=b",
        "v3/__https://prize.example.net/a__;!!b", "#https://prize.example.net",
        "?u=a1aHR0cHM6Ly9wcml6ZS5leGFtcGxlLm5ldC8"}) {
    const auto [shown, doubtful] = by_doubt(linking("https://safe.example.org/" + rest), Field::links);
    EXPECT_EQ(std::ranges::count(shown, "link:safe.example.org"), 1) << rest;
    EXPECT_EQ(std::ranges::count(doubtful, "link:prize.example.net"), 1) << rest;
  }
  EXPECT_EQ(
      by_doubt(linking("https://a.example/http?f=a.pdf&v=1.2&to=ann.me@example.org"), Field::links).second,
      Tokens{});
  EXPECT_EQ(by_doubt(html("<div hidden><a href=//good.example>x</a></div>"), Field::links).first, Tokens{});
}

}  // namespace
}  // namespace junkd::reading
