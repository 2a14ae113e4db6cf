#include "core/mail/part_text.hpp"

#include "core/mail/charsets.hpp"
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

// A byte-order mark outranks any label.
std::string_view label_by_mark(std::string_view bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return "utf-8";
  return bytes.starts_with("\xFF\xFE") ? "utf-16le" : bytes.starts_with("\xFE\xFF") ? "utf-16be" : "";
}

}  // namespace

std::string_view PartDecoder::bytes(const SplitMessage& message, const Part& part) {
  const auto body = part.excerpt ? part.excerpt->body() : message.body(part);
  return undo_transfer_encoding(body, part.content.encoding, bytes_);
}

std::string_view PartDecoder::text(const SplitMessage& message, const Part& part, bool is_page) {
  const auto decoded = bytes(message, part);
  std::string label(label_by_mark(decoded));
  if (label.empty()) label = part.content.charset;
  if (label.empty() && is_page) label = label_in_html(decoded);
  return to_utf8(decoded, label, text_);
}

}  // namespace junkd
