#include "core/features/header_features.hpp"

#include "core/features/tokens.hpp"
#include "core/identity/delivery_marks.hpp"
#include "core/mail/bidi.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

constexpr std::size_t max_name_size = 60;
constexpr std::size_t max_value_size = 400;
constexpr std::size_t max_spelling_size = 80;
constexpr std::size_t words_a_header = 12;
constexpr std::size_t addresses_a_header = 4;

// Junk headers leave this much of the mailer field to the headers that matter.
constexpr std::size_t reserved_room = 50;

constexpr auto address_headers = std::to_array<std::string_view>({"from", "to", "cc", "reply-to", "sender"});
constexpr auto mailer_headers =
    std::to_array<std::string_view>({"x-mailer", "user-agent", "content-type", "x-priority",
                                     "x-msmail-priority", "x-mimeole", "mime-version"});

constexpr auto unread_headers = std::to_array<std::string_view>({
    // Sendmail rewrites and moves it in delivery.
    "content-transfer-encoding",
    // They repeat List-Id, and together would outvote all that tells a list's spam from its good mail.
    "list-help",
    "list-post",
    "list-subscribe",
    "list-archive",
    "list-owner",
    "errors-to",
    "x-beenthere",
});

constexpr CharacterSet in_host([](char c) { return is_alphanumeric(c) || c == '.' || c == '-' || c == '_'; });
constexpr CharacterSet in_path_word([](char c) { return in_host(c) || c == ':' || c == '@'; });

class HeaderReading {
 public:
  HeaderReading(FeatureSet& features, std::string_view charset, const FeatureReader::Options& options)
      : features_(features), charset_(charset), options_(options) {}

  void read(const Header& header) {
    const auto is_own = [&](const auto& own) { return ascii::equal_ignoring_case(own, header.name); };
    if (std::ranges::any_of(options_.own_headers, is_own)) return;
    lowered_ = header.name.substr(0, max_name_size);
    for (char& c : lowered_) c = ascii::lower(c);
    const std::string_view name = lowered_;
    const auto is_among = [&](const auto& names) { return std::ranges::find(names, name) != names.end(); };
    const auto value = ascii::trim(header.value);

    if (name == "received") {
      read_received(value);
    } else if (name == "subject") {
      read_subject(value);
    } else if (name == "date") {
      read_date(value);
    } else if (name == "message-id") {
      if (is_made_by_server(value)) return;
      read_name(header.name);
      read_message_id(value);
    } else if (is_among(address_headers)) {
      read_name(header.name);
      read_addresses(value);
    } else if (is_among(mailer_headers)) {
      read_name(header.name);
      read_other(Field::mailer, value);
    } else if (!is_among(unread_headers) && features_.room(Field::mailer) > reserved_room) {
      read_name(header.name);
      if (name == "dkim-signature") {
        read_signature(value);
      } else {
        read_other(Field::headers, value);
      }
    }
  }

 private:
  void read_name(std::string_view name) {
    name = name.substr(0, max_name_size);
    const auto hash = features_.add(names_, name);
    features_.add_pair(order_, {last_name_hash_, hash}, last_name_, name);
    last_name_hash_ = hash;
    last_name_ = name;
  }

  // Hosts and addresses, and the wording around them, which tells one server's header from a forged one.
  void read_received(std::string_view value) {
    value = value.substr(0, value.rfind(';')).substr(0, max_value_size);  // the date follows
    const auto source = features_.source(Field::path);
    std::string_view last;
    std::uint64_t last_hash = 0;
    while (true) {
      auto word = take_next(value, in_path_word);
      if (word.empty()) return;
      if (last == "id") {
        word = "(id)";
      } else if (std::ranges::any_of(word, [](char c) { return c == '.' || c == ':'; })) {
        add_host(features_, source, word.substr(word.rfind('@') + 1));
        word = is_digit(word.back()) ? "(address)" : "(host)";
      } else if (std::ranges::any_of(word, is_digit)) {
        word = "(number)";
      }
      const auto hash = features_.add(source, word);
      if (!last.empty()) features_.add_pair(source, {last_hash, hash}, last, word);
      last = word;
      last_hash = hash;
    }
  }

  // Tagging gives a message without a subject one, so an empty subject counts as none.
  void read_subject(std::string_view value) {
    const auto decoded = decode_header(value, charset_);
    const auto subject = in_reading_order(std::string(without_filter_tags(decoded, options_.subject_tag)));
    if (subject.empty()) return;
    read_name("Subject");
    const auto source = features_.source(Field::subject);
    WordScanner scanner(subject);
    add_words(features_, scanner, source, &source, features_.room(Field::subject));
    add_disguises(features_, "subject", scanner.disguises());
    read_spelling(subject, is_blank);
  }

  // Servers add a missing Date in the standard form, so only another form says something about the sender.
  void read_date(std::string_view value) {
    const auto shape = shape_of(value);
    if (shape != "Aa, 9 Aa 9 9:9:9 +9" && shape != "Aa, 9 Aa 9 9:9:9 -9" && shape != "Aa, 9 Aa 9 9:9:9 A") {
      features_.add(Field::mailer, "date", shape);
    }
  }

  void read_message_id(std::string_view value) {
    const auto source = features_.source(Field::mailer, "message-id");
    features_.add(source, shape_of(take_until(value, '@')));
    add_host(features_, source, take_while(value, in_host));
  }

  // Quotes, brackets and spacing are left out, since Sendmail rewrites address lists in delivery.
  void read_addresses(std::string_view value) {
    const auto source = features_.source(Field::addresses, lowered_);
    const auto decoded = decode_header(value, charset_);
    std::string_view first_few = decoded;
    std::size_t count = 0;
    for (auto at = decoded.find('@'); at != std::string::npos; at = decoded.find('@', at + 1)) {
      if (++count > addresses_a_header) continue;
      auto rest = std::string_view(decoded).substr(at + 1);
      add_host(features_, source, take_while(rest, in_host));
      if (count == addresses_a_header) first_few.remove_suffix(rest.size());
    }
    features_.add(source, "(" + magnitude_of(count) + " addresses)");
    const auto shown = in_reading_order(std::string(first_few));
    WordScanner scanner(shown);
    add_words(features_, scanner, source, nullptr, words_a_header);
    add_disguises(features_, "addresses", scanner.disguises());
    if (lowered_ != "cc" && lowered_ != "sender") {
      read_spelling(shown, [](char c) { return is_blank(c) || is_address_punctuation(c); });
    }
  }

  // Each run of characters that are `spacing` reads as one space.
  void read_spelling(std::string_view text, auto spacing) {
    std::array<char, max_spelling_size> plain = {' '};
    std::size_t size = 1;
    for (const char c : text) {
      if (size == plain.size() - 1) break;
      if (!spacing(c) || plain[size - 1] != ' ') plain[size++] = spacing(c) ? ' ' : c;
    }
    if (plain[size - 1] != ' ') plain[size++] = ' ';
    const auto source = features_.source(Field::spelling, lowered_);
    for (std::size_t at = 0; at + 4 <= size; ++at) {
      features_.add_bytes(source, std::array{plain[at], plain[at + 1], plain[at + 2], plain[at + 3]});
    }
  }

  void read_signature(std::string_view value) {
    while (!value.empty()) {
      auto tag = take_until(value, ';');
      if (ascii::trim(take_until(tag, '=')) != "d") continue;
      add_host(features_, features_.source(Field::headers, "signed-by"), take_next(tag, in_host));
    }
  }

  void read_other(Field field, std::string_view value) {
    const auto source = features_.source(field, lowered_);
    value = value.substr(0, max_value_size);
    if (lowered_.ends_with("date") || lowered_.ends_with("time") || lowered_.ends_with("timestamp") ||
        holds_time_of_day(value)) {
      features_.add(source, shape_of(value));
      return;
    }
    std::string decoded;
    if (!is_ascii(value) || value.find("=?") != std::string_view::npos) {
      value = decoded = decode_header(value, charset_);
    }
    WordScanner scanner(value);
    add_words(features_, scanner, source, nullptr, words_a_header);
  }

  FeatureSet& features_;
  std::string_view charset_;
  const FeatureReader::Options& options_;
  const Source names_ = features_.source(Field::mailer, "has");
  const Source order_ = features_.source(Field::mailer, "order");
  std::string lowered_;  // the name of the header being read
  std::string_view last_name_ = "(top)";
  std::uint64_t last_name_hash_ = 0;
};

}  // namespace

void add_header_features(FeatureSet& features, const SplitMessage& message,
                         const FeatureReader::Options& options) {
  HeaderReading reading(features, header_charset(message), options);
  HeaderCursor cursor(message.headers(message.parts.front()));
  while (const auto header = cursor.next()) reading.read(*header);
}

std::string_view header_charset(const SplitMessage& message) {
  const auto part =
      std::ranges::find_if(message.parts, [](const Part& p) { return !p.content.charset.empty(); });
  return part == message.parts.end() ? std::string_view() : part->content.charset;
}

}  // namespace junkd
