#include "core/mail/part_text.hpp"

#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

// Browsers look for the label in the first kibibyte, and take no label that contradicts its being readable.
std::string label_in_html(std::string_view html) {
  constexpr std::string_view key = "charset=";
  html = html.substr(0, limits::kib);
  const auto at = find_ignoring_case(html, key);
  if (at == std::string_view::npos) return {};
  html.remove_prefix(at + key.size());
  auto label =
      ascii::lower(take_next(html, [](char c) { return is_alphanumeric(c) || c == '-' || c == '_'; }));
  return label.starts_with("utf") || label.starts_with("unicode") || label.starts_with("ucs") ? "" : label;
}

}  // namespace

std::string_view PartDecoder::bytes(const SplitMessage& message, const Part& part) {
  return undo_transfer_encoding(message.body(part), part.content.encoding, bytes_);
}

std::string_view PartDecoder::text(const SplitMessage& message, const Part& part) {
  const auto decoded = bytes(message, part);
  if (part.kind == PartKind::html && part.content.charset.empty()) {
    return to_utf8(decoded, label_in_html(decoded), text_);
  }
  return to_utf8(decoded, part.content.charset, text_);
}

}  // namespace junkd
