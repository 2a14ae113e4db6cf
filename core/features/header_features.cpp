#include "core/features/header_features.hpp"

#include "core/features/tokens.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

constexpr std::size_t max_name_size = 60;
constexpr std::size_t max_value_size = 400;  // of a header that has no reading of its own
constexpr std::size_t words_a_header = 12;
constexpr std::size_t addresses_a_header = 4;

// Junk headers leave this much of the field to the ones that describe the mailer.
constexpr std::size_t reserved_room = 50;

constexpr bool in_host(char c) { return is_alphanumeric(c) || c == '.' || c == '-' || c == '_'; }

// Raw bytes in headers are in the charset of the text.
std::string_view charset_of(const SplitMessage& message) {
  const auto part =
      std::ranges::find_if(message.parts, [](const Part& p) { return !p.content.charset.empty(); });
  return part == message.parts.end() ? std::string_view() : part->content.charset;
}

class HeaderReading {
 public:
  HeaderReading(FeatureSet& features, const SplitMessage& message, const FeatureReader::Options& options)
      : features_(features), message_(message), options_(options) {}

  void read(const Header& header) {
    const auto is_own = [&](const auto& own) { return ascii::equal_ignoring_case(own, header.name); };
    if (std::ranges::any_of(options_.own_headers, is_own)) return;
    lowered_ = header.name.substr(0, max_name_size);
    for (char& c : lowered_) c = ascii::lower(c);
    const std::string_view name = lowered_;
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
    } else if (name == "from" || name == "to" || name == "cc" || name == "reply-to" || name == "sender") {
      read_name(header.name);
      read_addresses(value);
    } else if (name != "content-transfer-encoding" &&  // Sendmail rewrites and moves it in delivery
               (features_.room(Field::headers) > reserved_room || name == "x-mailer" ||
                name == "user-agent")) {
      read_name(header.name);
      read_other(name, value);
    }
  }

 private:
  // Which headers a mailer writes, in which order and case.
  void read_name(std::string_view name) {
    name = name.substr(0, max_name_size);
    const auto hash = features_.add(names_, name);
    features_.add_pair(order_, {last_name_hash_, hash}, last_name_, name);
    last_name_hash_ = hash;
    last_name_ = name;
  }

  void read_received(std::string_view value) {
    value = value.substr(0, value.rfind(';')).substr(0, max_value_size);  // the date follows
    const auto source = features_.source(Field::path);
    std::string_view last;
    while (!value.empty()) {
      const auto word = take_next(value, [](char c) { return in_host(c) || c == ':' || c == '@'; });
      if (word.empty() || last == "id" || last == "for") {
      } else if (word.find_first_of(".:") != std::string_view::npos) {
        add_host(features_, source, word.substr(word.rfind('@') + 1));
      } else {
        features_.add(source, std::ranges::any_of(word, is_digit) ? shape_of(word) : word);
      }
      last = word;
    }
  }

  // Tagging gives a message without a subject one, so an empty subject counts as none.
  void read_subject(std::string_view value) {
    const auto subject = senders_subject(value, message_, options_.subject_tag);
    if (subject.empty()) return;
    read_name("Subject");
    const auto source = features_.source(Field::subject);
    WordScanner scanner(subject);
    add_words(features_, scanner, source, &source, features_.room(Field::subject));
    add_disguises(features_, "subject", scanner.disguises());
  }

  // Servers add a missing Date in the standard form, so only another form says something about the sender.
  void read_date(std::string_view value) {
    const auto shape = shape_of(value);
    if (shape != "Aa, 9 Aa 9 9:9:9 +9" && shape != "Aa, 9 Aa 9 9:9:9 -9" && shape != "Aa, 9 Aa 9 9:9:9 A") {
      features_.add(Field::headers, "date", shape);
    }
  }

  void read_message_id(std::string_view value) {
    const auto source = features_.source(Field::headers, "message-id");
    features_.add(source, shape_of(take_until(value, '@')));
    add_host(features_, source, take_while(value, in_host));
  }

  // Only words and what stands around each '@', which survive a server's rewriting of the list.
  void read_addresses(std::string_view value) {
    const auto source = features_.source(Field::addresses, lowered_);
    const auto text = decode_header(value, charset_of(message_));
    std::size_t count = 0;
    std::size_t read_to = 0;
    for (auto at = text.find('@'); at != std::string::npos; at = text.find('@', at + 1)) {
      if (++count > addresses_a_header) continue;
      auto rest = std::string_view(text).substr(at + 1);
      add_host(features_, source, take_while(rest, in_host));
      read_to = text.size() - rest.size();
    }
    features_.add(source, "(" + magnitude_of(count) + " addresses)");
    WordScanner scanner(std::string_view(text).substr(0, count > addresses_a_header ? read_to : text.size()));
    add_words(features_, scanner, source, nullptr, words_a_header);
    add_disguises(features_, "addresses", scanner.disguises());
  }

  void read_other(std::string_view name, std::string_view value) {
    const auto source = features_.source(Field::headers, name);
    if (name.ends_with("date") || name.ends_with("time") || name == "expires") {
      features_.add(source, shape_of(value));
      return;
    }
    value = value.substr(0, max_value_size);
    std::string decoded;
    if (!is_ascii(value) || value.find("=?") != std::string_view::npos) {
      value = decoded = decode_header(value, charset_of(message_));
    }
    WordScanner scanner(value);
    add_words(features_, scanner, source, nullptr, words_a_header);
  }

  FeatureSet& features_;
  const SplitMessage& message_;
  const FeatureReader::Options& options_;
  const Source names_ = features_.source(Field::headers, "has");
  const Source order_ = features_.source(Field::headers, "order");
  std::string lowered_;  // the name of the header being read
  std::string_view last_name_ = "(top)";
  std::uint64_t last_name_hash_ = 0;
};

}  // namespace

void add_header_features(FeatureSet& features, const SplitMessage& message,
                         const FeatureReader::Options& options) {
  HeaderReading reading(features, message, options);
  HeaderCursor cursor(message.headers(message.parts.front()));
  while (const auto header = cursor.next()) reading.read(*header);
}

std::string senders_subject(std::string_view value, const SplitMessage& message, std::string_view own_tag) {
  return std::string(without_filter_tags(decode_header(value, charset_of(message)), own_tag));
}

}  // namespace junkd
