#include "core/features/body_features.hpp"

#include "core/features/page_reader.hpp"
#include "core/features/text_features.hpp"
#include "core/features/tokens.hpp"
#include "core/mail/bidi.hpp"
#include "core/mail/calendar.hpp"
#include "core/mail/charsets.hpp"
#include "core/mail/documents.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/part_text.hpp"
#include "core/mail/presentation.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

using css::Sight;

constexpr std::size_t max_attribute_value_size = 20;
constexpr std::size_t file_name_words = 4;

// Empty or numerous parts leave this much of the field to the signs of tricks.
constexpr std::size_t reserved_room = 30;

constexpr std::array<std::string_view, 7> hiding_names = {
    "", "", "not-displayed", "tiny", "background-colour", "out-of-view", "title"};
constexpr std::array<std::string_view, 4> encoding_names = {"unencoded", "base64", "quoted-printable",
                                                            "uuencode"};

class BodyReading final : PageListener {
 public:
  explicit BodyReading(FeatureSet& features) : features_(features), links_(features) {}

  // `outer` is how the message itself is presented.
  void read_parts(const SplitMessage& message, Presentation outer, std::size_t depth) {
    const auto presentations = presentations_of(message);
    for (std::size_t index = 0; index < message.parts.size(); ++index) {
      const auto& part = message.parts[index];
      add_structure(message, part);
      presentation_ = std::max(outer, presentations[index]);
      read_part(message, part, depth);
    }
  }

  void finish() {
    add_text_features(features_, links_, std::move(texts_));
    links_.finish();
  }

 private:
  void read_part(const SplitMessage& message, const Part& part, std::size_t depth) {
    PartDecoder decoder;
    if (part.kind == PartKind::message && depth < limits::message_depth && attached_ < limits::parts) {
      return read_attached(PartSplitter::split(decoder.bytes(message, part)), depth + 1);
    }
    const bool is_file = part.kind == PartKind::text || part.kind == PartKind::attachment;
    const Document document = part.kind == PartKind::html ? Document::page
                              : is_file                   ? document_in(part.content, message.body(part))
                                                          : Document::none;
    // Clients show plain text as it stands, whatever a click on it would open.
    const bool is_plain =
        part.kind == PartKind::text && (part.content.type.empty() || part.content.type == "text/plain");
    if (document != Document::none) {
      const Presentation own = presentation_;
      if (is_plain) presentation_ = std::max(own, Presentation::on_request);
      read_document(message, part, document);
      presentation_ = own;
    }
    const bool is_text =
        part.kind != PartKind::attachment && part.children == 0 && (document == Document::none || is_plain);
    if (is_text) read_plain(decoder.text(message, part, false));
    if (part.kind != PartKind::attachment) texts_.shown += '\n';
  }

  void read_document(const SplitMessage& message, const Part& part, Document document) {
    PartDecoder decoder;
    if (document == Document::page) {
      read_page(decoder.text(message, part, true), *this);
    } else {
      const Invitation invitation = read_invitation(decoder.bytes(message, part));
      std::string storage;
      read_plain(to_utf8(invitation.text, part.content.charset, storage));
      presentation_ = std::max(presentation_, Presentation::on_request);
      if (!invitation.html.empty()) read_page(to_utf8(invitation.html, part.content.charset, storage), *this);
    }
    texts_.doubtful += '\n';
  }

  void read_attached(const SplitMessage& message, std::size_t depth) {
    attached_ += message.parts.size();
    HeaderCursor cursor(message.headers(message.parts.front()));
    while (const auto header = cursor.next()) {
      if (ascii::equal_ignoring_case(header->name, "subject")) read_plain(decode_header(header->value));
    }
    read_parts(message, presentation_, depth);
  }

  void read_plain(std::string_view plain) {
    if (has_override(plain)) {
      text(in_reading_order(std::string(plain)), Sight::shown);
    } else {
      text(plain, Sight::shown);
    }
    text("\n", Sight::shown);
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

  void element(std::string_view tag, std::span<const html::Attribute> attributes, Sight sight,
               std::string_view base) override {
    links_.add_element(tag, attributes, base,
                       sight == Sight::shown && presentation_ == Presentation::at_once);
    texts_.shows_image = texts_.shows_image || (tag == "img" && sight == Sight::shown);
    if (features_.room(Field::markup) == 0) return;
    const auto source = features_.source(Field::markup, tag);
    features_.add(source, "");
    for (const auto& [name, value] : attributes) {
      features_.add(source, name);
      if (value.size() <= max_attribute_value_size) features_.add(Field::markup, name, value);
    }
  }

  void text(std::string_view piece, Sight sight) override {
    if (css::is_hidden(sight)) {
      texts_.hidden += piece;
      if (sight == Sight::out_of_view) texts_.out_of_view += piece;
      if (std::ranges::any_of(piece, is_alphanumeric)) {
        features_.add(Field::structure, "hidden", hiding_names[static_cast<std::size_t>(sight)]);
      }
    } else if (presentation_ == Presentation::never) {
      texts_.unshown += piece;
    } else {
      (sight == Sight::shown && presentation_ == Presentation::at_once ? texts_.shown : texts_.doubtful) +=
          piece;
    }
  }

  // An attached page runs its scripts, which mostly send the browser on.
  void script(std::string_view code) override { links_.add_written(code, false); }

  void oddity(std::string_view name) override { features_.add(Field::structure, "html", name); }

  FeatureSet& features_;
  LinkFeatures links_;
  Texts texts_;
  Presentation presentation_ = Presentation::at_once;  // of the part being read
  std::size_t attached_ = 0;                           // parts so far in attached messages
};

}  // namespace

void add_body_features(FeatureSet& features, const SplitMessage& message) {
  BodyReading reading(features);
  reading.read_parts(message, Presentation::at_once, 0);
  reading.finish();
}

}  // namespace junkd
