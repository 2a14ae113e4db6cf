#include "core/features/feature_reader.hpp"

#include <bit>

#include "core/features/body_features.hpp"
#include "core/features/header_features.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/part_text.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

NamedFeatures read_features(std::string_view bytes, const FeatureReader::Options& options, bool with_names) {
  thread_local FeatureSet features;
  features.start(options.seed, with_names);
  const auto message = PartSplitter::split(bytes);
  add_header_features(features, message, options);
  add_body_features(features, message);
  return features.finish();
}

// Delivery changes white space, so none of it counts.
void append_without_blanks(std::string_view text, std::string& content) {
  auto size = content.size();
  content.resize(size + text.size());
  for (const char c : text) {
    content[size] = c;
    size += is_blank(c) ? 0 : 1;
  }
  content.resize(size);
  content += '\n';
}

}  // namespace

FeatureReader::FeatureReader(Options options) : options_(std::move(options)) {}

Features FeatureReader::read(std::string_view message) const {
  return read_features(message, options_, false).features;
}

NamedFeatures FeatureReader::read_with_names(std::string_view message) const {
  return read_features(message, options_, true);
}

// The Message-ID, author, subject and body. The date and the recipients are out, since servers add and
// rewrite them.
MessageId FeatureReader::identify(std::string_view bytes) const {
  const auto message = PartSplitter::split(bytes);
  const auto& top = message.parts.front();
  const auto charset = header_charset(message);
  std::string id;
  std::string author;
  std::string subject;
  HeaderCursor cursor(message.headers(top));
  while (const auto header = cursor.next()) {
    const auto is = [&](std::string_view name) { return ascii::equal_ignoring_case(header->name, name); };
    if (is("message-id") && !is_made_by_server(header->value)) id += header->value;
    if (is("from")) author += header->value;
    if (is("subject")) subject += senders_subject(header->value, charset, options_.subject_tag);
  }
  std::erase_if(author, is_address_punctuation);

  std::string content;
  for (const auto& header : {id, author, subject}) append_without_blanks(header, content);
  // Sendmail delivers plain text decoded. The digest of a long text's middle would not survive decoding.
  const bool is_short_text = top.kind == PartKind::text && message.body(top).size() < limits::text.head;
  PartDecoder decoder;
  append_without_blanks(
      is_short_text ? decoder.bytes(message, top) : std::string_view(message.text).substr(top.body_begin),
      content);

  XXH128_canonical_t digest;
  XXH128_canonicalFromHash(&digest, XXH3_128bits_withSeed(content.data(), content.size(), options_.seed));
  return std::bit_cast<MessageId>(digest);
}

}  // namespace junkd
