#include "core/mail/presentation.hpp"

namespace junkd {
namespace {

bool is_shown_inline(const Part& part) {
  const std::string_view type = part.content.type;
  return !part.content.is_attached && part.kind != PartKind::attachment &&
         (part.kind != PartKind::text || type.empty() || type == "text/plain");
}

}  // namespace

std::vector<Presentation> presentations_of(const SplitMessage& message) {
  const auto& parts = message.parts;
  std::vector<Presentation> presentations(parts.size());
  // Of alternatives, clients show the last that they can. So this goes backward.
  std::vector<bool> holds_html(parts.size());
  std::vector<bool> holds_text(parts.size());
  for (auto index = parts.size(); index-- > 1;) {
    const Part& part = parts[index];
    const std::string_view outer = parts[part.parent].content.type;
    const bool is_alternative = outer == "multipart/alternative";
    // One of related parts is the page, as a rule the first, and the others are its pictures and frames.
    const bool is_related = outer == "multipart/related";
    const bool is_resource = is_related && part.parent + 1 != index;
    const bool has_rival = (is_alternative || is_related) && holds_text[part.parent];
    if (part.kind == PartKind::epilogue ||
        (is_alternative && part.kind == PartKind::text && holds_html[part.parent])) {
      presentations[index] = Presentation::never;
    } else if (has_rival || is_resource || !is_shown_inline(part)) {
      presentations[index] = Presentation::on_request;
    }
    if (part.kind == PartKind::html || holds_html[index]) holds_html[part.parent] = true;
    if (part.kind != PartKind::epilogue && is_shown_inline(part)) holds_text[part.parent] = true;
  }
  for (std::size_t index = 1; index < parts.size(); ++index) {
    presentations[index] = std::max(presentations[index], presentations[parts[index].parent]);
  }
  return presentations;
}

}  // namespace junkd
