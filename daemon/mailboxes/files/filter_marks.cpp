#include "daemon/mailboxes/files/filter_marks.hpp"

#include <fmt/format.h>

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
constexpr std::size_t most_headers = 200;   // of one message
constexpr std::size_t longest_value = 400;  // as much as the model reads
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

using Sign = std::pair<std::string, std::string>;  // a header, and a word or nothing; in lower case

struct Count {
  std::string spelling;  // of the header
  PerLabel<double> messages;
};

void count_signs(std::string_view message, Label label, std::map<Sign, Count>& counts) {
  std::set<Count*> seen;
  SenderHeaders read;
  HeaderCursor cursor(message);
  for (std::size_t number = 0; number < most_headers; ++number) {
    const auto header = cursor.next();
    if (!header) break;
    const std::string_view spelling = header->name.substr(0, longest_word);
    const std::string name = ascii::lower(spelling);
    if (is_standard(name) || !read.includes(name, header->value)) continue;
    std::string_view value = ascii::trim(header->value).substr(0, longest_value);
    std::string_view word;
    do {
      Count& count = counts[{name, ascii::lower(word.substr(0, longest_word))}];
      if (count.spelling.empty()) count.spelling = spelling;
      if (seen.insert(&count).second) ++count.messages[label];
      word = take_next(value, [](char c) { return is_alphanumeric(c) || (c & 0x80) != 0; });
    } while (!word.empty());
  }
}

bool knows_header(const std::function<Explanation(std::string_view)>& explain, const std::string& header) {
  return explain(header + ":\n\n").by_field[static_cast<std::size_t>(Field::mailer)] != 0;
}

}  // namespace

std::vector<FilterMark> find_filter_marks(const PerLabel<std::vector<std::string>>& lessons,
                                          const std::function<Explanation(std::string_view)>& explain) {
  std::map<Sign, Count> counts;
  PerLabel<double> all;
  for (const Label label : both_labels) {
    all[label] = static_cast<double>(lessons[label].size());
    for (const std::string& message : lessons[label]) count_signs(message, label, counts);
  }
  const auto tells = [&](const Count& count, Label label) {
    const double share = count.messages[label] / std::max(all[label], 1.0);
    if (count.messages[label] < fewest_messages || share < least_share[label]) return false;
    const Label other = opposite(label);
    if (all[other] < fewest_messages) return explain && !knows_header(explain, count.spelling);
    // One more is counted in the other class, so that a few messages prove little.
    return share >= least_contrast * (count.messages[other] + 1) / (all[other] + 1);
  };
  std::vector<FilterMark> marks;
  for (const auto& [sign, count] : counts) {
    if (!marks.empty() && ascii::equal_ignoring_case(marks.back().header, sign.first)) continue;
    if (!tells(count, Label::spam) && !tells(count, Label::ham)) continue;
    FilterMark& mark = marks.emplace_back(FilterMark{count.spelling, made_valid(sign.second)});
    for (const Label label : both_labels) {
      if (all[label] > 0) mark.share[label] = count.messages[label] / all[label];
    }
  }
  return marks;
}

std::string without_marks(std::string message, std::span<const FilterMark> marks) {
  if (marks.empty()) return message;
  std::string kept;
  std::string_view rest = message;
  HeaderCursor cursor(message);
  while (const auto header = cursor.next()) {
    const auto is_this = [&](const FilterMark& mark) {
      return ascii::equal_ignoring_case(mark.header, header->name.substr(0, longest_word));
    };
    if (std::ranges::none_of(marks, is_this)) continue;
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
    std::vector<std::string> shares;
    for (const Label label : {Label::spam, Label::ham}) {
      if (const auto part = share[label])
        shares.push_back(fmt::format("{:.0f}% of the {}", 100 * *part, name_of(label)));
    }
    text +=
        fmt::format("Left out the header {}, which may be an earlier filter's mark: it {} on {}.\n", header,
                    word.empty() ? "is" : fmt::format("says '{}'", word), fmt::join(shares, " and "));
  }
  return text;
}

boost::json::array to_json(std::span<const FilterMark> marks) {
  boost::json::array list;
  for (const auto& [header, word, share] : marks) {
    boost::json::object mark{{"header", header}, {"word", word}};
    for (const Label label : both_labels) {
      if (const auto part = share[label]) mark[name_of(label)] = *part;
    }
    list.push_back(std::move(mark));
  }
  return list;
}

}  // namespace junkd
