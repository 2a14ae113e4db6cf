#include "core/features/body_features.hpp"

#include "core/features/tokens.hpp"
#include "core/features/typography.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/html_text.hpp"
#include "core/mail/part_text.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

// A long text is read at both ends, so that filler before the payload does not hide it.
constexpr std::size_t head_pairs = 550;
constexpr std::size_t tail_letters = 1000;

constexpr std::size_t max_attribute_value_size = 20;
constexpr std::size_t file_name_words = 4;

// Empty or numerous parts leave this much of the field to the signs of tricks.
constexpr std::size_t reserved_room = 30;

constexpr std::array<std::string_view, 6> hiding_names = {
    "", "not-displayed", "tiny", "background-colour", "out-of-view", "title"};
constexpr std::array<std::string_view, 4> encoding_names = {"unencoded", "base64", "quoted-printable",
                                                            "uuencode"};

// The end of `text` that holds about `letters` letters, from the start of a word or character.
std::string_view last_letters(std::string_view text, std::size_t letters) {
  auto begin = text.size();
  for (; begin > 0 && letters > 0; --begin) {
    if (is_alphanumeric(text[begin - 1]) || (text[begin - 1] & 0xC0) == 0xC0) --letters;
  }
  text.remove_prefix(begin);
  if (begin > 0) take_while(text, is_alphanumeric);
  return text;
}

class BodyReading final : HtmlListener {
 public:
  explicit BodyReading(FeatureSet& features) : features_(features) {}

  void read_parts(const SplitMessage& message, std::size_t depth) {
    const auto shown = shown_parts(message);
    PartDecoder decoder;
    for (std::size_t index = 0; index < message.parts.size(); ++index) {
      const auto& part = message.parts[index];
      add_structure(message, part);
      if (part.kind == PartKind::attachment) continue;
      if (part.kind == PartKind::message && depth < limits::message_depth && attached_ < limits::parts) {
        read_attached(PartSplitter::split(decoder.bytes(message, part)), depth + 1);
      } else if (part.kind == PartKind::html) {
        read_html(decoder.text(message, part), *this);
      } else if (part.kind != PartKind::multipart || part.children == 0) {
        (shown[index] ? visible_ : unshown_).append(decoder.text(message, part)) += '\n';
      }
      visible_ += '\n';
    }
  }

  void finish() {
    // Faced with an empty page, a person turns to the plain alternative.
    if (!shows_image_ && trim_blanks(visible_).empty()) visible_.swap(unshown_);
    const auto words = features_.source(Field::words);
    const auto pairs = features_.source(Field::pairs);
    WordScanner head(visible_);
    add_words(features_, head, words, &pairs, head_pairs);
    const auto tail_text = last_letters(head.rest(), tail_letters);
    WordScanner tail(tail_text);
    add_words(features_, tail, words, &pairs, features_.room(Field::pairs));
    add_disguises(features_, "text", head.disguises());
    add_disguises(features_, "text", tail.disguises());
    features_.add(Field::structure, "words", magnitude_of(features_.size(Field::words)));
    add_written_links(tail_text);
    add_written_links(std::string_view(visible_).substr(0, visible_.size() - head.rest().size()));

    add_fragments(features_, visible_);
    add_style(features_, visible_);

    const auto hidden = features_.source(Field::hidden);
    for (const std::string_view text : {std::string_view(hidden_), std::string_view(unshown_)}) {
      WordScanner scanner(text);
      add_words(features_, scanner, hidden, nullptr, features_.room(Field::hidden));
    }
  }

 private:
  // Clients show no epilogue, and no plain alternative to HTML.
  static std::vector<bool> shown_parts(const SplitMessage& message) {
    const auto& parts = message.parts;
    std::vector<bool> holds_html(parts.size());
    std::vector<bool> shown(parts.size());
    for (auto index = parts.size(); index-- > 0;) {
      const auto& part = parts[index];
      const bool is_replaced = part.kind == PartKind::text && holds_html[part.parent] &&
                               parts[part.parent].content.type == "multipart/alternative";
      shown[index] = !is_replaced && part.kind != PartKind::epilogue;
      if (part.kind == PartKind::html || holds_html[index]) holds_html[part.parent] = true;
    }
    return shown;
  }

  void read_attached(const SplitMessage& message, std::size_t depth) {
    attached_ += message.parts.size();
    HeaderCursor cursor(message.headers(message.parts.front()));
    while (const auto header = cursor.next()) {
      if (ascii::equal_ignoring_case(header->name, "subject"))
        visible_ += decode_header(header->value) + '\n';
    }
    read_parts(message, depth);
  }

  void add_defect(std::string_view name) { features_.add(Field::structure, "defect", name); }

  void add_structure(const SplitMessage& message, const Part& part) {
    const auto& content = part.content;
    if (content.repeats_type) add_defect("repeated-type");
    if (part.kind == PartKind::overflow) add_defect("too-many-parts");
    if (part.kind == PartKind::multipart && !part.closed) {
      add_defect(part.children == 0 ? "missing-boundary" : "unclosed-multipart");
    }
    if (part.kind == PartKind::epilogue || features_.room(Field::structure) <= reserved_room) return;

    const auto type = content.type.empty() ? "untyped" : std::string_view(content.type).substr(0, 80);
    const auto source = features_.source(Field::structure, type);
    const bool is_top = &part == &message.parts.front();
    features_.add(source,
                  is_top ? "top" : std::string_view(message.parts[part.parent].content.type).substr(0, 80));
    // Sendmail decodes a message of plain text as it delivers it.
    if (!is_top || part.kind != PartKind::text) {
      features_.add(source, encoding_names[static_cast<std::size_t>(content.encoding)]);
    }
    if (!content.charset.empty()) features_.add(Field::structure, "charset", content.charset.substr(0, 40));
    if (!content.boundary.empty()) features_.add(Field::structure, "boundary", shape_of(content.boundary));
    if (part.kind == PartKind::multipart) features_.add(source, magnitude_of(part.children));
    if (part.kind == PartKind::attachment) {
      // Still encoded, the first bytes give the real format and often its writer or dimensions.
      features_.add(Field::structure, "starts", ascii::trim(message.body(part)).substr(0, 12));
    }
    if (!content.file_name.empty()) add_file_name(content.file_name);
  }

  void add_file_name(std::string_view name) {
    const auto dot = name.rfind('.');
    if (dot != std::string_view::npos) {
      features_.add(Field::structure, "extension", ascii::lower(name.substr(dot + 1, 10)));
    }
    const auto source = features_.source(Field::structure, "file");
    features_.add(source, shape_of(name));
    WordScanner scanner(name.substr(0, dot));
    add_words(features_, scanner, source, nullptr, file_name_words);
  }

  void add_written_links(std::string_view text) {
    for (auto at = text.find("://"); at != std::string_view::npos; at = text.find("://")) {
      auto begin = at;
      while (begin > 0 && is_letter(text[begin - 1])) --begin;
      text.remove_prefix(begin);
      add_link(features_, "link", take_while(text, [](char c) {
                 return c > ' ' && c < '\x7F' && c != '>' && c != '"' && c != ')' && c != ',';
               }));
    }
  }

  void element(std::string_view tag, std::span<const HtmlAttribute> attributes) override {
    const bool has_room = features_.room(Field::markup) > 0;
    const auto source = features_.source(Field::markup, tag);
    features_.add(source, "");
    shows_image_ = shows_image_ || tag == "img";
    for (const auto& [name, value] : attributes) {
      if (name == "href" || name == "action") add_link(features_, "link", value);
      if (name == "src") add_link(features_, "image", value);
      if (!has_room) continue;
      features_.add(source, name);
      if (value.size() <= max_attribute_value_size) features_.add(Field::markup, name, value);
    }
  }

  void text(std::string_view piece, Hiding hiding) override {
    if (hiding == Hiding::none) {
      visible_ += piece;
      return;
    }
    hidden_ += piece;
    if (std::ranges::any_of(piece, is_alphanumeric)) {
      features_.add(Field::structure, "hidden", hiding_names[static_cast<std::size_t>(hiding)]);
    }
  }

  void oddity(std::string_view name) override { features_.add(Field::structure, "html", name); }

  FeatureSet& features_;
  std::string visible_;
  std::string hidden_;   // by HTML
  std::string unshown_;  // by MIME
  bool shows_image_ = false;
  std::size_t attached_ = 0;  // parts so far in attached messages
};

}  // namespace

void add_body_features(FeatureSet& features, const SplitMessage& message) {
  BodyReading reading(features);
  reading.read_parts(message, 0);
  reading.finish();
}

}  // namespace junkd
