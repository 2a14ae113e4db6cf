#include "daemon/doors/spamd/session.hpp"

#include <spdlog/spdlog.h>

#include <utility>

#include "core/ascii.hpp"
#include "daemon/doors/spamd/access.hpp"
#include "daemon/doors/spamd/inflate.hpp"
#include "daemon/doors/spamd/reply.hpp"
#include "daemon/doors/tagging/rewriter.hpp"
#include "daemon/service/explanation_text.hpp"

namespace junkd::spamd {
namespace {

constexpr std::string_view door = "spamd";

// Where spamc takes the body to begin when it joins it to our headers. It knows no mixed line ends, so
// cutting at the true end of the headers could lose text.
std::optional<std::size_t> body_start(std::string_view message, std::size_t from) {
  const auto lf = message.find("\n\n", from);
  const auto crlf = message.find("\r\n\r\n", from);
  if (lf == crlf) return std::nullopt;
  return lf < crlf ? lf + 2 : crlf + 4;
}

}  // namespace

Conversation::Next Session::receive(std::string_view input, std::string& reply) {
  try {
    if (!answer_) {
      if (const Next next = advance(input); next != Next::close) return next;
    }
  } catch (const Error& error) {
    fail(error);
  }
  drop_message();
  reply = std::exchange(*answer_, {});  // the only reply there is, and perhaps too large to copy
  return Next::close;
}

Conversation::Next Session::end_of_input(std::string& reply) {
  if (!reader_.has_begun()) return Next::close;
  if (request_ && !request_->content_length) {
    request_->content_length = received_;
  } else {
    fail(Error(Fault::protocol, request_ ? "the message is shorter than its Content-length"
                                         : "the request ends inside its headers"));
  }
  return receive({}, reply);
}

std::size_t Session::bytes_held() const {
  return compressed_.size() + message_.bytes_held() + lesson_.bytes_held() + original_.size();
}

// Sets the answer whenever it returns `close`.
Conversation::Next Session::advance(std::string_view input) {
  if (!request_) {
    request_ = reader_.read(input);
    if (!request_) return Next::read;
    if (request_->verb == Verb::ping || request_->verb == Verb::skip) {
      answer_ = request_->verb == Verb::ping ? pong : "";
      return Next::close;
    }
    const auto settings = backend_.settings();
    if (request_->verb == Verb::tell && !may_tell(peer_, *settings)) {
      throw Error(Fault::not_permitted, "TELL is not allowed from here; add this client to spamd_tell_from");
    }
    request_->user = person_named(request_->user, *settings);
  }
  return read_content(input);
}

// Not all clients that give a length close their side after the message, so the answer cannot wait for that.
Conversation::Next Session::read_content(std::string_view input) {
  const std::size_t length = request_->content_length.value_or(std::string_view::npos);
  const std::string_view content = input.substr(0, length - received_);
  const std::string_view surplus = input.substr(content.size());
  received_ += content.size();
  check_message_size(received_);
  if (!content.empty()) ends_with_line_end_ = content.ends_with('\n');
  // Client libraries add an empty line that they do not count, and spamd lets them.
  if (!surplus.empty() && !(ends_with_line_end_ && (surplus == "\r\n" || surplus == "\n"))) {
    throw Error(Fault::protocol, "the message is longer than its Content-length");
  }
  if (request_->compressed) {
    compressed_ += content;
  } else {
    keep(content);
  }
  if (received_ < length) return Next::read;
  if (request_->compressed || request_->verb == Verb::tell || received_ > largest_inline_scan)
    return Next::work;
  answer_ = scan();
  return Next::close;
}

void Session::keep(std::string_view bytes) {
  if (request_->verb == Verb::tell) return lesson_.append(bytes);
  message_.append(bytes);
  if (request_->verb == Verb::process) original_ += bytes;
  if (request_->verb != Verb::headers || original_is_complete_) return;
  const std::size_t searched = original_.size() - std::min<std::size_t>(original_.size(), 3);
  original_ += bytes;
  if (const auto start = body_start(original_, searched)) {
    original_.resize(*start);
    original_is_complete_ = true;
  }
}

void Session::work(const std::function<void()>& done) {
  try {
    if (request_->compressed) unpack();
    if (request_->verb == Verb::tell) return tell(done);
    answer_ = scan();
  } catch (const Error& error) {
    fail(error);
  }
  done();
}

// The first pass only measures, so that a compression bomb costs no memory.
void Session::unpack() {
  inflate(compressed_, largest_held_message, [](std::string_view) {});
  inflate(compressed_, largest_held_message, [this](std::string_view bytes) { keep(bytes); });
}

std::string Session::scan() {
  const auto settings = backend_.settings();
  const std::string_view message = message_.view();
  const Judgement judgement = backend_.scan(message, {.door = door, .recipient = request_->user});
  const Verb verb = request_->verb;
  std::string body;
  if (verb == Verb::symbols) {
    body = symbol_of(judgement.verdict);
  } else if (verb == Verb::report || (verb == Verb::report_if_spam && judgement.verdict == Verdict::spam)) {
    body = render(judgement.verdict == Verdict::error ? Explanation{judgement}
                                                      : backend_.explain(message, request_->user));
  } else if (verb == Verb::process || verb == Verb::headers) {
    rewrite(original_, tags_for(judgement, *settings, Dialect::spamassassin),
            own_headers(*settings, Dialect::spamassassin), body);
  }
  return scan_reply(*request_, judgement, *settings, std::move(body));
}

void Session::tell(const std::function<void()>& done) {
  if (!request_->set_local && !request_->remove_local) {
    answer_ = tell_reply(std::nullopt);
    return done();
  }
  TeachRequest lesson{.user = request_->user, .source = std::string(door)};
  lesson.items.push_back(
      {std::move(lesson_).take(), request_->set_local ? request_->message_class : std::nullopt});
  backend_.teach(std::move(lesson), [this, done](const TeachReport& report) {
    if (report.failure) {
      fail(*report.failure);
    } else {
      answer_ = tell_reply(report.items.at(0).outcome);
    }
    done();
  });
}

void Session::fail(const Error& error) {
  spdlog::warn("spamd: refused a request from {}: {}", peer_.name(), ascii::printable(error.what()));
  answer_ = error_reply(error);
}

void Session::drop_message() {
  message_ = {};
  std::exchange(lesson_, {});
  std::string().swap(compressed_);
  std::string().swap(original_);
}

}  // namespace junkd::spamd
