#include "core/identity/delivery_marks.hpp"

#include <array>

#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

// The size of a tag such as "[SPAM]", "***SPAM***", "{Spam?}", "[Possible spam 7.1]" or "SPAM:", or 0.
std::size_t filter_tag_size(std::string_view subject) {
  constexpr std::size_t max_tag_size = 40;
  constexpr std::string_view openers = "[{(<*+#=-!";
  constexpr std::string_view closers = "]})>*+#=-!";
  constexpr auto verdicts = std::to_array<std::string_view>(
      {"spam", "junk", "bulk", "unsure", "virus", "phishing", "suspicious", "ham"});
  if (subject.starts_with("SPAM:") || subject.starts_with("Spam:")) return 5;
  const auto kind = subject.empty() ? std::string_view::npos : openers.find(subject.front());
  if (kind == std::string_view::npos) return 0;

  auto rest = subject.substr(0, max_tag_size);
  const auto size = rest.size();
  take_while(rest, [&](char c) { return c == openers[kind]; });
  auto inside = take_while(rest, [&](char c) { return c != closers[kind]; });
  if (take_while(rest, [&](char c) { return c == closers[kind]; }).empty()) return 0;
  while (!inside.empty()) {
    if (is_one_of(take_next(inside, is_letter), verdicts)) return size - rest.size();
  }
  return 0;
}

}  // namespace

bool is_made_by_server(std::string_view message_id) {
  auto rest = ascii::trim(message_id, " \t\r\n<");
  if (rest.starts_with("E1")) {  // Exim: E, then the queue id
    return take_until(rest, '-').size() == 7 && take_until(rest, '@').find('-') != std::string_view::npos;
  }
  // Sendmail and Postfix: the time, a dot and the queue id. Postfix's long queue ids stand alone.
  const auto first = take_while(rest, is_alphanumeric);
  if (rest.starts_with('@'))
    return first.size() >= 12 && first.size() <= 17 && first.find('z', 10) != first.npos;
  if ((first.size() != 12 && first.size() != 14) || !std::ranges::all_of(first, is_digit)) return false;
  if (!rest.starts_with('.')) return false;
  rest.remove_prefix(1);
  return take_while(rest, is_alphanumeric).size() >= 8 && rest.starts_with('@');
}

std::string_view without_filter_tags(std::string_view subject, std::string_view own_tag) {
  own_tag = ascii::trim(own_tag);
  while (true) {
    subject = ascii::trim(subject);
    const auto size =
        !own_tag.empty() && subject.starts_with(own_tag) ? own_tag.size() : filter_tag_size(subject);
    if (size == 0) return subject;
    subject.remove_prefix(size);
  }
}

}  // namespace junkd
