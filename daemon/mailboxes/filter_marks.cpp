#include "daemon/mailboxes/filter_marks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/json/value.hpp>
#include <map>
#include <set>

#include "core/mail/header_block.hpp"
#include "core/mail/report_wrapper.hpp"
#include "core/mail/sender_headers.hpp"
#include "core/mail/text_search.hpp"
#include "core/mail/utf8.hpp"

namespace junkd {
namespace {

// Good mail comes from few servers and lists, which do have headers in common.
constexpr PerLabel<double> least_share{.ham = 0.75, .spam = 0.25};
constexpr double least_contrast = 5;
constexpr double fewest_messages = 10;
constexpr std::size_t most_headers = 200;  // of one message
constexpr std::size_t most_words = 12;     // of one header
constexpr std::size_t longest_word = 60;

// What mail programs and lists write. All that a message's identity rests on is among them.
bool is_standard(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>({"received",
                                                          "from",
                                                          "sender",
                                                          "reply-to",
                                                          "to",
                                                          "cc",
                                                          "subject",
                                                          "date",
                                                          "message-id",
                                                          "in-reply-to",
                                                          "references",
                                                          "mime-version",
                                                          "dkim-signature",
                                                          "domainkey-signature",
                                                          "precedence",
                                                          "errors-to",
                                                          "user-agent",
                                                          "x-mailer",
                                                          "x-mimeole",
                                                          "x-priority",
                                                          "x-msmail-priority",
                                                          "x-beenthere",
                                                          "x-mailing-list"});
  constexpr auto prefixes = std::to_array<std::string_view>({"content-", "list-", "resent-", "x-mailman-"});
  return std::ranges::find(names, name) != names.end() ||
         std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

using Sign = std::pair<std::string, std::string>;  // a header, and a word or nothing

std::set<Sign> signs_in(std::string_view message) {
  std::set<Sign> signs;
  SenderHeaders read;
  HeaderCursor cursor(message);
  for (std::size_t count = 0; count < most_headers; ++count) {
    const auto header = cursor.next();
    if (!header) break;
    const std::string name = ascii::lower(header->name.substr(0, longest_word));
    if (is_standard(name) || !read.includes(name, header->value)) continue;
    signs.emplace(name, "");
    std::string_view value = header->value;
    for (std::size_t i = 0; i < most_words && !value.empty(); ++i) {
      const auto word = take_next(value, [](char c) { return is_alphanumeric(c) || (c & 0x80) != 0; });
      signs.emplace(name, ascii::lower(word.substr(0, longest_word)));
    }
  }
  return signs;
}

}  // namespace

std::vector<FilterMark> find_filter_marks(const PerLabel<std::vector<std::string>>& lessons) {
  std::map<Sign, PerLabel<double>> counts;
  PerLabel<double> all;
  for (const Label label : both_labels) {
    all[label] = static_cast<double>(lessons[label].size());
    for (const std::string& message : lessons[label]) {
      for (const Sign& sign : signs_in(message)) ++counts[sign][label];
    }
  }
  std::vector<FilterMark> marks;
  for (const auto& [sign, count] : counts) {
    const auto tells = [&, &count = count](Label label) {
      // One more is counted in the other class, so that a few messages prove nothing.
      const double elsewhere = (count[opposite(label)] + 1) / (all[opposite(label)] + 1);
      return count[label] >= fewest_messages &&
             count[label] / all[label] >= std::max(least_share[label], least_contrast * elsewhere);
    };
    if (!tells(Label::spam) && !tells(Label::ham)) continue;
    if (marks.empty() || marks.back().header != sign.first)
      marks.push_back({sign.first, made_valid(sign.second), {count.ham / all.ham, count.spam / all.spam}});
  }
  return marks;
}

std::string without_marks(std::string message, std::span<const FilterMark> marks) {
  if (marks.empty()) return message;
  std::string kept;
  std::string_view rest = message;
  HeaderCursor cursor(message);
  while (const auto header = cursor.next()) {
    const std::string name = ascii::lower(header->name.substr(0, longest_word));
    if (std::ranges::find(marks, name, &FilterMark::header) == marks.end()) continue;
    kept.append(rest.begin(), header->whole.begin());
    rest = cursor.rest();
  }
  return kept.append(rest);
}

bool mostly_wrapped(std::span<const std::string> spam) {
  const auto wrapped = static_cast<double>(std::ranges::count_if(spam, looks_wrapped));
  return wrapped >= fewest_messages && 2 * wrapped > static_cast<double>(spam.size());
}

std::string describe(std::span<const FilterMark> marks) {
  std::string text;
  for (const auto& [header, word, share] : marks) {
    text += fmt::format(
        "Left out the header {}, which looks like an earlier filter's mark: it {} {:.0f}% of the "
        "spam and {:.0f}% of the ham.\n",
        header, word.empty() ? "is on" : fmt::format("says '{}' on", word), 100 * share.spam,
        100 * share.ham);
  }
  return text;
}

boost::json::array to_json(std::span<const FilterMark> marks) {
  boost::json::array list;
  for (const auto& [header, word, share] : marks)
    list.push_back(
        boost::json::object{{"header", header}, {"word", word}, {"spam", share.spam}, {"ham", share.ham}});
  return list;
}

}  // namespace junkd
