#include "daemon/doors/http/protocol.hpp"

#include <fmt/format.h>

#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/serializer.hpp>
#include <boost/beast/http/string_body.hpp>

#include "core/ascii.hpp"
#include "core/error.hpp"
#include "daemon/doors/http/responses.hpp"
#include "daemon/doors/http/text.hpp"
#include "daemon/doors/http/upload.hpp"

namespace junkd::http {
namespace {

namespace beast = boost::beast::http;
using boost::system::error_code;

constexpr std::array<std::pair<const char*, const char*>, 6> safety_headers = {{
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "no-referrer"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
}};

template <typename Buffers, typename Sink>
std::size_t append_buffers(const Buffers& buffers, Sink& sink) {
  for (const auto buffer : boost::beast::buffers_range_ref(buffers)) {
    sink.append(std::string_view(static_cast<const char*>(buffer.data()), buffer.size()));
  }
  return boost::asio::buffer_size(buffers);
}

// Beast's Body concept. Without an Upload the body is read and dropped.
struct MailBody {
  using value_type = std::optional<Upload>;

  class reader {
   public:
    template <typename Header>
    reader(Header& /*header*/, value_type& mail) : mail_(mail) {}
    void init(const boost::optional<std::uint64_t>& /*length*/, error_code& error) { error = {}; }
    void finish(error_code& error) { error = {}; }

    template <typename Buffers>
    std::size_t put(const Buffers& buffers, error_code& error) {
      error = {};
      return mail_ ? append_buffers(buffers, *mail_) : boost::asio::buffer_size(buffers);
    }

   private:
    value_type& mail_;
  };
};

Request request_from(const beast::request_header<>& header) {
  const std::string_view target = header.target();
  const auto mark = target.find('?');
  return {.method = header.method() == beast::verb::head ? "GET" : std::string(header.method_string()),
          .path = std::string(target.substr(0, mark)),
          .query = parse_query(mark == std::string_view::npos ? "" : target.substr(mark + 1)),
          .host = header[beast::field::host],
          .origin = header[beast::field::origin],
          .authorization = header[beast::field::authorization]};
}

Response refusal_for(const error_code& error) {
  if (error == beast::error::header_limit) {
    return error_response(Code::headers_too_large,
                          fmt::format("the request's headers are over {} KiB", max_header_bytes >> 10));
  }
  if (error == beast::error::body_limit) {
    return error_response(Code::content_too_large,
                          fmt::format("the message is over {} MiB", max_body_bytes >> 20));
  }
  return error_response(Code::bad_request, "the request is not HTTP/1.1: " + error.message());
}

class HttpConversation final : public Conversation {
 public:
  explicit HttpConversation(Site& site) : site_(site) { expect_request(); }

  Next receive(std::string_view input, std::string& reply) override {
    unparsed_.append(input);
    if (parser_->is_done()) {
      const bool keep_alive = parser_->get().keep_alive();
      send(std::move(*response_), keep_alive, reply);
      expect_request();
      if (!keep_alive) return Next::close;
    }
    const Next next = parse(reply);
    if (unparsed_.empty()) unparsed_.shrink_to_fit();
    return next;
  }

  // Refusals come this way too, so that pipelined requests cannot pile up their replies.
  void work(const std::function<void()>& done) override {
    if (response_) return done();
    const Respond respond = [this, done](Response response) {
      response_ = std::move(response);
      done();
    };
    try {
      request_.mail = std::move(*parser_->get().body()).take();
      site_.answer(std::exchange(request_, {}), respond);
    } catch (const std::exception& failure) {
      respond(error_response(failure));
    }
  }

  [[nodiscard]] bool work_may_block() const override { return !response_ && site_.may_block(request_); }
  [[nodiscard]] bool busy() const override { return parser_->got_some(); }

  [[nodiscard]] std::size_t bytes_held() const override {
    const auto& mail = parser_->get().body();
    return unparsed_.size() + header_bytes_ + (mail ? mail->bytes_held() : 0);
  }

 private:
  void expect_request() {
    parser_.emplace();
    parser_->header_limit(max_header_bytes);
    parser_->body_limit(max_body_bytes);
    response_.reset();
    header_bytes_ = 0;
  }

  Next parse(std::string& reply) {
    std::string_view rest = unparsed_;
    error_code error;
    while (!error && !rest.empty() && !parser_->is_done()) {
      const bool in_header = !parser_->is_header_done();
      // Beast 1.81 asserts that it is shown this much of a last chunk, and never less is still to come.
      if (!in_header && parser_->chunked() && rest.size() < std::string_view("0\r\n\r\n").size()) break;
      const std::size_t used = parser_->put(boost::asio::buffer(rest), error);
      rest.remove_prefix(used);
      if (!in_header) continue;
      header_bytes_ += used;
      if (header_bytes_ > max_header_bytes) error = beast::error::header_limit;
      if (!error && parser_->is_header_done() && !admit(reply)) return hang_up(std::move(*response_), reply);
    }
    unparsed_.erase(0, unparsed_.size() - rest.size());

    // Beast waits for the end of a chunk's size line or trailer without any limit.
    if (error == beast::error::need_more && unparsed_.size() > max_header_bytes) {
      error = beast::error::header_limit;
    }
    if (error && error != beast::error::need_more) return hang_up(refusal_for(error), reply);
    return parser_->is_done() ? Next::work : Next::read;
  }

  // False if the request is refused and its sender waits for leave to send the body. Any other refused body
  // is read to its end, because most clients look for the answer only once they have sent it all.
  bool admit(std::string& reply) {
    try {
      request_ = request_from(parser_->get());
      response_ = site_.screen(request_);
    } catch (const Error& failure) {
      response_ = error_response(failure);
    }
    if (!response_) parser_->get().body().emplace(request_.path == "/api/learn");

    const std::string_view expectation = parser_->get()[beast::field::expect];
    if (parser_->is_done() || !ascii::equal_ignoring_case(expectation, "100-continue")) return true;
    if (!response_) reply += "HTTP/1.1 100 Continue\r\n\r\n";
    return !response_;
  }

  Next hang_up(Response response, std::string& reply) const {
    send(std::move(response), false, reply);
    return Next::close;
  }

  void send(Response response, bool keep_alive, std::string& reply) const {
    beast::response<beast::string_body> message;
    message.version(parser_->get().version());
    message.result(static_cast<unsigned>(response.code));
    message.keep_alive(keep_alive);
    message.set(beast::field::content_type, response.content_type);
    for (const auto& [name, value] : safety_headers) message.set(name, value);
    for (const auto& [name, value] : response.headers) message.set(name, value);
    message.content_length(response.body.size());
    if (parser_->get().method() != beast::verb::head) message.body() = std::move(response.body);

    beast::response_serializer<beast::string_body> serializer(message);
    for (error_code error; !error && !serializer.is_done();) {
      serializer.next(error, [&](error_code& /*error*/, const auto& buffers) {
        serializer.consume(append_buffers(buffers, reply));
      });
    }
  }

  Site& site_;
  std::optional<beast::request_parser<MailBody>> parser_;  // one for each request
  std::string unparsed_;
  std::size_t header_bytes_ = 0;
  Request request_;
  std::optional<Response> response_;
};

}  // namespace

std::unique_ptr<Conversation> converse(Site& site) { return std::make_unique<HttpConversation>(site); }

}  // namespace junkd::http
