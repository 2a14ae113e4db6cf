#include "core/mail/documents.hpp"

#include <array>

#include "core/mail/limits.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

constexpr auto page_names =
    std::to_array<std::string_view>({"text/html", "application/xhtml+xml", "image/svg+xml", "html", "htm",
                                     "shtml", "xhtml", "xht", "hta", "svg"});
constexpr auto calendar_names = std::to_array<std::string_view>(
    {"text/calendar", "text/x-vcalendar", "application/ics", "ics", "ical", "vcs"});

Document document_starting(std::string_view bytes) {
  // This passes over a byte-order mark, and reads UTF-16 as well.
  std::string start;
  std::ranges::copy_if(bytes, std::back_inserter(start), [](char c) { return c > ' ' && c < '\x7F'; });
  if (ascii::starts_with_ignoring_case(start, "begin:vcalendar")) return Document::calendar;
  const auto mentions = [&](std::string_view word) { return holds_ignoring_case(start, word); };
  const bool is_other_xml = start.starts_with("<?xml") && !mentions("svg") && !mentions("html");
  return start.starts_with('<') && !is_other_xml ? Document::page : Document::none;
}

}  // namespace

Document document_in(const ContentInfo& content, std::string_view body) {
  // Windows drops dots and spaces from the end of a file's name.
  const auto name = ascii::trim(content.file_name, ". ");
  const auto dot = name.rfind('.');
  for (const auto clue : {std::string_view(content.type), dot == name.npos ? "" : name.substr(dot + 1)}) {
    if (is_one_of(clue, page_names)) return Document::page;
    if (is_one_of(clue, calendar_names)) return Document::calendar;
  }
  if (!content.is_attached && (content.type.empty() || content.type.starts_with("text/")))
    return Document::none;
  std::string storage;
  return document_starting(
      undo_transfer_encoding(body.substr(0, limits::attachment.head), content.encoding, storage));
}

}  // namespace junkd
