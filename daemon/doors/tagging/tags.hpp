#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/judgement.hpp"
#include "daemon/settings/settings.hpp"

// What a judgement does to a message, the same at every door.
namespace junkd {

// The spamd door also writes the headers that rules made for SpamAssassin test.
enum class Dialect : std::uint8_t { plain, spamassassin };

enum class Action : std::uint8_t { deliver, quarantine, reject };

constexpr std::string_view rejection_reply = "550 5.7.1 Message rejected as spam";

struct Tags {
  struct Header {
    std::string name;
    std::string value;  // one line of printable ASCII
  };

  std::vector<Header> headers;
  std::string subject_tag;  // empty leaves the subject alone
  Action action = Action::deliver;
};

// Only the verdict `spam` gives a subject tag or an action.
Tags tags_for(const Judgement& judgement, const Settings& settings, Dialect dialect = Dialect::plain);

// The names of the headers that are removed from incoming mail, as views into `settings`.
std::vector<std::string_view> own_headers(const Settings& settings, Dialect dialect = Dialect::plain);

// `subject` is all that follows the colon, and so is the result. Nothing if it has the tag already.
std::optional<std::string> tagged_subject(std::string_view subject, std::string_view tag);

// SpamAssassin's scale: one point is one unit of log odds, and the threshold lies at 5.0.
struct Points {
  static constexpr int required_tenths = 50;

  // Spam is at 5.0 or above and all else below, also as printed. Mail that was not judged has 0.0.
  Points(const Judgement& judgement, const Settings& settings);

  [[nodiscard]] std::string text() const;

  int tenths = 0;
};

// The verdict as the name of a SpamAssassin test, such as JUNKD_SPAM.
std::string symbol_of(Verdict verdict);

}  // namespace junkd
