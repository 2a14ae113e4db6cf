#include "core/mail/part_splitter.hpp"

#include <xxhash.h>

#include <array>
#include <utility>

#include "core/mail/documents.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

constexpr std::size_t max_empty_lines = 64;  // in a row
constexpr std::size_t drop_size = 32 * limits::kib;
constexpr std::size_t digest_size = 22;

// Junk headers before these must not hide them.
constexpr auto essential_headers =
    std::to_array<std::string_view>({"content-type", "content-transfer-encoding", "content-disposition",
                                     "subject", "from", "to", "reply-to", "message-id"});

// Written in punctuation, which neither base64 nor the tokeniser reads.
constexpr std::string_view digest_alphabet = ".,:;^|*~";

std::string spell(std::uint64_t digest) {
  std::string text;
  for (; text.size() < digest_size; digest >>= 3) text += digest_alphabet[digest & 7];
  return text;
}

bool is_digest(std::string_view line) {
  return line.size() == digest_size && line.find_first_not_of(digest_alphabet) == std::string_view::npos;
}

PartKind kind_of(const ContentInfo& content, bool in_digest) {
  const std::string_view type = content.type;
  if (type.empty()) return in_digest ? PartKind::message : PartKind::text;
  if (type.starts_with("multipart/")) return PartKind::multipart;
  if (type == "message/rfc822" || type == "message/global" || type == "message/news" ||
      content.named_as_message) {
    return PartKind::message;
  }
  if (type == "text/html" || type == "application/xhtml+xml") return PartKind::html;
  return type.starts_with("text/") || type.starts_with("message/") ? PartKind::text : PartKind::attachment;
}

// An mbox file quotes "From " with '>', and not every format of it can be unquoted.
std::string_view without_mbox_quotes(std::string_view line) {
  auto rest = line;
  take_while(rest, [](char c) { return c == '>'; });
  return rest.starts_with("From ") ? rest : line;
}

// White space may stand between a soft line break and the line end (RFC 2045, section 6.7).
std::string_view without_transport_padding(std::string_view line) {
  constexpr std::size_t longest_padded_line = 900;  // a longer piece may not end its line
  const auto trimmed = line.substr(0, line.find_last_not_of(" \t\r") + 1);
  return trimmed.ends_with('=') && line.size() <= longest_padded_line ? trimmed : line;
}

}  // namespace

std::string SplitMessage::as_message() && {
  std::string message;
  std::size_t copied = 0;
  for (const Part& part : parts) {
    if (!part.excerpt) continue;
    message.append(text, copied, part.body_end - copied);
    copied = part.body_end;
    part.excerpt->append_carried(message);
  }
  return copied == 0 ? std::move(text) : std::move(message.append(text, copied));
}

SplitMessage PartSplitter::split(std::string_view message, AttachedMessages attached) {
  PartSplitter splitter(attached);
  splitter.message_.text.reserve(std::min(message.size(), 2 * drop_size) + 2);
  splitter.append(message);
  return std::move(splitter).finish();
}

void PartSplitter::append(std::string_view bytes) {
  if (!full()) lines_.append(bytes, [this](auto line, bool continued) { read_line(line, continued); });
}

SplitMessage PartSplitter::finish() && {
  lines_.finish([this](auto line, bool continued) { read_line(line, continued); });
  end_part();
  return std::move(message_);
}

void PartSplitter::read_line(std::string_view line, bool continued) {
  if (full()) return;
  seen_ += line.size() + 1;
  if (at_start_) {
    if (continued) return;
    const auto rest = HeaderCursor(line).rest();
    if (rest.empty() && !line.empty()) return;  // an mbox line
    line = rest;
    at_start_ = false;
  }
  const bool may_be_boundary = !continued && line.starts_with("--");
  if (may_be_boundary && read_boundary(line)) return;
  // Headers that end without an empty line may have declared this very line a boundary.
  if (in_headers_ && (read_header_line(line, continued) || (may_be_boundary && read_boundary(line)))) return;
  read_body_line(line, continued);
}

bool PartSplitter::read_boundary(std::string_view line) {
  auto& parts = message_.parts;
  const auto name = line.substr(2, line.find_last_not_of(" \t\r") - 1);
  for (auto level = open_multiparts_.size(); level-- > 0;) {
    const auto parent = open_multiparts_[level];
    const std::string_view boundary = parts[parent].content.boundary;
    const bool closes = name.size() == boundary.size() + 2 && name.ends_with("--");
    if ((!closes && name.size() != boundary.size()) || !name.starts_with(boundary)) continue;

    end_part();
    write(line, false);
    open_multiparts_.resize(closes ? level : level + 1);
    if (parts.size() >= limits::parts || level + 1 >= limits::multipart_depth ||
        (message_.text.size() >= limits::kept_size && attached_ == AttachedMessages::as_text)) {
      open_multiparts_.clear();
      begin_headless(PartKind::overflow, 0);
    } else if (closes) {
      parts[parent].closed = true;
      begin_headless(PartKind::epilogue, parent);
    } else {
      ++parts[parent].children;
      header_begin_ = message_.text.size();
      parts.push_back({.parent = parent, .headers_begin = header_begin_});
      in_headers_ = true;
      essentials_seen_ = 0;
    }
    return true;
  }
  return false;
}

// Returns false if the line belongs to the body.
bool PartSplitter::read_header_line(std::string_view line, bool continued) {
  const auto size = message_.text.size() - header_begin_;
  if (size > 0 && (continued || line.starts_with(' ') || line.starts_with('\t'))) {
    if (size < limits::header_size) write(line, continued);
    return true;
  }
  if (header_name(line).empty()) {
    begin_body();
    return line.empty();
  }
  end_header();
  write(line, false);
  return true;
}

void PartSplitter::end_header() {
  auto& text = message_.text;
  const auto header = std::string_view(text).substr(header_begin_);
  if (header.empty()) return;
  const auto name = header_name(header);
  const bool is_top = message_.parts.size() == 1;
  const auto room = is_top ? limits::message_headers_size : limits::part_headers_size;

  bool keep = header_begin_ - message_.parts.back().headers_begin < room &&
              (!is_top || sender_headers_.includes(name, header));
  for (std::size_t i = 0; i < essential_headers.size(); ++i) {
    if (!ascii::equal_ignoring_case(name, essential_headers[i])) continue;
    keep = keep || (essentials_seen_ & (1U << i)) == 0;
    essentials_seen_ |= 1U << i;
  }
  if (!keep) text.resize(header_begin_);
  header_begin_ = text.size();
}

void PartSplitter::begin_body() {
  end_header();
  in_headers_ = false;
  message_.text += '\n';
  auto& part = message_.parts.back();
  part.body_begin = message_.text.size();
  part.content = read_content_info(message_.headers(part));
  part.kind = kind_of(part.content, message_.parts[part.parent].content.type == "multipart/digest");

  if (part.kind == PartKind::multipart && !part.content.boundary.empty()) {
    open_multiparts_.push_back(message_.parts.size() - 1);
  }
  if (part.kind == PartKind::attachment) {
    allow(limits::attachment);
  } else if (part.kind == PartKind::message && attached_ == AttachedMessages::whole) {
    allow({limits::message_size, 0});
  } else {
    allow(part.body_begin < limits::ample_size ? limits::text : limits::late_text);
  }
}

void PartSplitter::begin_headless(PartKind kind, std::size_t parent) {
  const auto here = message_.text.size();
  message_.parts.push_back({.kind = kind, .parent = parent, .headers_begin = here, .body_begin = here});
  allow(kind == PartKind::overflow ? limits::text : limits::late_text);
}

void PartSplitter::allow(limits::Allowance allowance) {
  allowance_ = allowance;
  head_end_ = 0;
  empty_lines_ = 0;
  dropped_digest_ = 0;
  after_digest_ = false;
}

void PartSplitter::read_body_line(std::string_view line, bool continued) {
  // Empty lines wait for a line that is not, since delivery adds and removes them at the end.
  if (line.empty()) {
    if (!continued) empty_lines_ = std::min(empty_lines_ + 1, max_empty_lines);
    return;
  }
  auto& text = message_.text;
  auto& part = message_.parts.back();
  if (!continued && is_blank(line.back()) && part.content.encoding == TransferEncoding::quoted_printable) {
    line = without_transport_padding(line);
  }
  if (!continued) line = without_mbox_quotes(line);
  if (after_digest_) return part.excerpt->add_carried(line, continued);

  if (head_end_ == 0 && text.size() - part.body_begin >= allowance_.head) {
    head_end_ = text.size();
    if (part.kind == PartKind::attachment) begin_excerpt();
    after_digest_ = part.excerpt && is_digest(line);
  }
  if (part.excerpt && !after_digest_) {
    if (empty_lines_ > 0) part.excerpt->add({}, false);
    part.excerpt->add(line, continued);
  }
  if (empty_lines_ > 0) text.append(std::exchange(empty_lines_, 0), '\n');
  if (continued && head_end_ == text.size() && text.ends_with('\n')) --head_end_;  // that line end will go
  write(line, continued);
  if (head_end_ != 0 && text.size() - head_end_ > allowance_.tail + drop_size) drop_middle();
}

void PartSplitter::begin_excerpt() {
  auto& part = message_.parts.back();
  const auto head = std::string_view(message_.text).substr(part.body_begin);
  const auto kept = part.body_begin + excerpts_size_;
  if (kept >= limits::kept_size || document_in(part.content, head) == Document::none) return;
  part.excerpt.emplace(head, part.content.encoding == TransferEncoding::base64,
                       kept < limits::ample_size ? limits::text : limits::late_text);
}

void PartSplitter::write(std::string_view line, bool continued) {
  auto& text = message_.text;
  if (continued && text.ends_with('\n')) text.pop_back();
  text += line;
  text += '\n';
}

// Cuts at the start of a line, where base64 and quoted-printable can be taken up again, if one is near.
void PartSplitter::drop_middle() {
  auto& text = message_.text;
  auto tail_begin = text.size() - allowance_.tail;
  const auto to_line_end = std::string_view(text).substr(tail_begin - 1, limits::kib).find('\n');
  if (to_line_end != std::string_view::npos) {
    tail_begin += to_line_end;
  } else {
    tail_begin -= (tail_begin - head_end_) % 4;
  }
  dropped_digest_ = XXH3_64bits_withSeed(&text[head_end_], tail_begin - head_end_, dropped_digest_) | 1;
  text.erase(head_end_, tail_begin - head_end_);
}

void PartSplitter::end_part() {
  if (in_headers_) begin_body();
  auto& text = message_.text;
  // The margin spares a body that has been cut before.
  const auto margin = digest_size + 8;
  if (head_end_ != 0 && text.size() - head_end_ > allowance_.tail + margin) drop_middle();
  if (dropped_digest_ != 0) text.insert(head_end_, spell(dropped_digest_));
  if (!text.ends_with('\n')) text += '\n';
  auto& part = message_.parts.back();
  part.body_end = text.size();
  head_end_ = 0;
  if (dropped_digest_ == 0 && !after_digest_) part.excerpt.reset();
  if (!part.excerpt) return;
  part.excerpt->finish();
  excerpts_size_ += part.excerpt->body().size();
}

}  // namespace junkd
