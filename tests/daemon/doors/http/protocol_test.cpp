#include "daemon/doors/http/protocol.hpp"

#include <gtest/gtest.h>

#include <regex>

#include "core/error.hpp"
#include "tests/daemon/doors/http/dialogue.hpp"

namespace junkd::http {
namespace {

using Codes = std::vector<int>;

class RecordingSite final : public Site {
 public:
  std::optional<Response> screen(const Request& request) override {
    if (request.path == "/forbidden") throw Error(Fault::not_permitted, "not for you");
    return std::nullopt;
  }
  void answer(const Request& request, const Respond& respond) override {
    if (request.path == "/failing") throw Error(Fault::io, "the disk is full");
    requests.push_back(request);
    respond({Code::ok, "text/plain", "the answer\n"});
  }

  std::vector<Request> requests;
};

Codes codes_in(const std::string& replies) {
  static const std::regex status_line(R"(HTTP/1\.[01] (\d{3}) )");
  Codes codes;
  for (std::sregex_iterator match(replies.begin(), replies.end(), status_line), end; match != end; ++match) {
    codes.push_back(std::stoi((*match)[1]));
  }
  return codes;
}

const std::string mail = "Subject: hello\r\n\r\nSome words.\r\n";
const std::string get = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";
const std::string chunked = "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";

std::string post(const std::string& path, const std::string& headers = "") {
  return "POST " + path + " HTTP/1.1\r\n" + headers + "Content-Length: " + std::to_string(mail.size()) +
         "\r\n\r\n" + mail;
}

TEST(HttpProtocol, AnswersAlikeWholeAndByteByByte) {
  struct Case {
    const char* name;
    std::string input;
    Codes codes;
    bool closed = false;
  };
  const std::string filler(max_header_bytes + 1, 'a');
  const std::vector<Case> cases = {
      {"pipelined", get + post("/") + get, {200, 200, 200}},
      {"asks to close", "GET / HTTP/1.1\r\nConnection: close\r\n\r\n" + get, {200}, true},
      {"HTTP/1.0", "GET / HTTP/1.0\r\n\r\n", {200}, true},
      {"unfinished", get + "GET / HTT", {200}},
      {"waits for leave", post("/", "Expect: 100-continue\r\n"), {100, 200}},
      {"refused before its body", post("/forbidden", "Expect: 100-continue\r\n"), {403}, true},
      {"refused with its body", post("/forbidden") + get, {403, 200}},
      {"fails", post("/failing") + get, {503, 200}},
      {"bad escape", "GET /?a=%zz HTTP/1.1\r\n\r\n" + get, {400, 200}},
      {"query that is not UTF-8", "GET /?a=%ff HTTP/1.1\r\n\r\n", {400}},
      {"not HTTP", "EHLO client.example\r\n\r\n", {400}, true},
      {"two lengths", post("/", "Content-Length: 3\r\n"), {400}, true},
      {"no chunk but the last", chunked + "0\r\n\r\n", {200}},
      {"bad chunk", chunked + "zz\r\n\r\n", {400}, true},
      {"body too large", "POST / HTTP/1.1\r\nContent-Length: 104857601\r\n\r\n", {413}, true},
      {"chunk too large", chunked + "fffffff\r\n", {413}, true},
      {"header too large", "GET / HTTP/1.1\r\nA: " + filler + "\r\n\r\n", {431}, true},
      {"endless chunk line", chunked + "1;" + filler, {431}, true},
  };
  for (const auto& [name, input, codes, closed] : cases) {
    for (const std::size_t piece : {input.size(), std::size_t{1}}) {
      RecordingSite site;
      const Dialogue dialogue = talk(*converse(site), input, piece);
      EXPECT_EQ(codes_in(dialogue.replies), codes) << name << " in pieces of " << piece;
      EXPECT_EQ(dialogue.closed, closed) << name << " in pieces of " << piece;
    }
  }
}

TEST(HttpProtocol, HandsOverTheQueryTheHeadersAndTheBody) {
  RecordingSite site;
  talk(*converse(site), post("/api?user=zo%C3%AB%2Bx&q=a+b", "host: here\r\nAUTHORIZATION: Bearer t\r\n"), 7);
  talk(*converse(site), chunked + "4\r\nSubj\r\n1b\r\n" + mail.substr(4) + "\r\n0\r\n\r\n", 1);

  ASSERT_EQ(site.requests.size(), 2);
  const Request& request = site.requests[0];
  EXPECT_EQ(request.path, "/api");
  EXPECT_EQ(request.parameter("user"), "zoë+x");
  EXPECT_EQ(request.parameter("q"), "a b");
  EXPECT_EQ(request.host, "here");
  EXPECT_EQ(request.authorization, "Bearer t");
  EXPECT_TRUE(request.mail.starts_with("Subject: hello"));
  EXPECT_EQ(site.requests[1].mail, request.mail);
}

TEST(HttpProtocol, AnswersHeadWithoutTheBody) {
  RecordingSite site;
  const std::string reply = talk(*converse(site), "HEAD / HTTP/1.1\r\n\r\n", 100).replies;
  EXPECT_TRUE(reply.ends_with("Content-Length: 11\r\n\r\n")) << reply;
}

TEST(HttpProtocol, HoldsLittleOfAHugeBodyAndNothingOfARefusedOne) {
  for (const auto& [path, most] : {std::pair("/", 4U << 20), std::pair("/forbidden", 100U)}) {
    RecordingSite site;
    const auto conversation = converse(site);
    EXPECT_FALSE(conversation->busy());
    std::string input = std::string("POST ") + path + " HTTP/1.1\r\nContent-Length: 99000000\r\n\r\n" + mail;
    while (input.size() < 20'000'000) input += "many more words of the same message\r\n";
    talk(*conversation, input, 65536);
    EXPECT_TRUE(conversation->busy());
    EXPECT_LT(conversation->bytes_held(), most) << path;
  }
}

}  // namespace
}  // namespace junkd::http
