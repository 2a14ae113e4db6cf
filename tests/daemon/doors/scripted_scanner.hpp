#pragma once

#include <string>
#include <vector>

#include "daemon/doors/tagging/scanner.hpp"
#include "daemon/net/conversation.hpp"

// For driving a protocol without a Service or a socket.
namespace junkd {

inline Judgement judged(Verdict verdict, double posterior, std::string reason = {}) {
  return {.verdict = verdict, .log_likelihood_ratio = logit(posterior), .reason = std::move(reason)};
}

// Gives every message the same judgement, and remembers what it was shown.
struct ScriptedScanner {
  struct Scan {
    std::string message;
    Envelope envelope;
  };

  Scanner scanner() {
    return {[this] { return settings; },
            [this](std::string_view message, const Envelope& envelope) {
              scans.push_back({std::string(message), envelope});
              return judgement;
            }};
  }

  std::shared_ptr<Settings> settings = std::make_shared<Settings>();
  Judgement judgement = judged(Verdict::spam, 0.99);
  std::vector<Scan> scans;
};

struct Transcript {
  std::string reply;
  bool closed = false;
  int jobs = 0;  // calls of work()
};

// Feeds `input` in pieces of `piece` bytes as the server would, until the conversation hangs up.
inline Transcript converse(Conversation& conversation, std::string_view input, std::size_t piece) {
  Transcript transcript;
  for (std::size_t at = 0; at < input.size() && !transcript.closed; at += std::min(piece, input.size())) {
    auto next = conversation.receive(input.substr(at, piece), transcript.reply);
    for (; next == Conversation::Next::work; ++transcript.jobs) {
      conversation.work([] {});
      next = conversation.receive({}, transcript.reply);
    }
    transcript.closed = next == Conversation::Next::close;
  }
  return transcript;
}

// Ends the input as the server would, unless the conversation has hung up.
inline void half_close(Conversation& conversation, Transcript& transcript) {
  if (transcript.closed || conversation.end_of_input(transcript.reply) != Conversation::Next::work) return;
  conversation.work([] {});
  conversation.receive({}, transcript.reply);
}

constexpr std::size_t whole = std::string_view::npos;

}  // namespace junkd
