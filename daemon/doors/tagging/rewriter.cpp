#include "daemon/doors/tagging/rewriter.hpp"

#include <utility>

#include "core/ascii.hpp"
#include "core/mail/header_block.hpp"

namespace junkd {
namespace {

std::string_view first_line(std::string_view text) {
  const auto end = text.find('\n');
  return end == std::string_view::npos ? text : text.substr(0, end + 1);
}

bool is_empty_line(std::string_view line) { return line == "\n" || line == "\r\n"; }

bool is_continuation(std::string_view line) { return line.starts_with(' ') || line.starts_with('\t'); }

}  // namespace

Rewriter::Rewriter(Tags tags, const std::vector<std::string_view>& own_headers)
    : tags_(std::move(tags)), own_headers_(own_headers.begin(), own_headers.end()) {}

// Procmail and Dovecot take all before the first empty line for headers, even after a line that is none,
// so forged copies are looked for that far.
void Rewriter::write(std::string_view lines, std::string& out) {
  if (line_end_.empty()) lines = write_top(lines, out);
  while (in_headers_ && !lines.empty()) {
    const std::string_view line = first_line(lines);
    if (is_empty_line(line)) {
      end_headers(out);
    } else {
      write_header_line(line, out);
      lines.remove_prefix(line.size());
    }
  }
  out += lines;
}

void Rewriter::finish(std::string& out) {
  if (line_end_.empty()) write_top({}, out);
  if (in_headers_) end_headers(out);
}

// A byte-order mark and an mbox line have to stay first. Returns what follows them.
std::string_view Rewriter::write_top(std::string_view lines, std::string& out) {
  const std::string_view rest = HeaderCursor(lines).rest();
  const std::string_view lead = lines.substr(0, lines.size() - rest.size());
  line_end_ = first_line(rest).ends_with("\r\n") ? "\r\n" : "\n";
  out += lead;
  if (rest.empty() && !lead.empty() && !lead.ends_with('\n')) out += line_end_;
  for (const auto& [name, value] : tags_.headers)
    out.append(name).append(": ").append(value).append(line_end_);
  if (!tags_.headers.empty() && is_continuation(rest)) {
    end_headers(out);  // or the sender's text would continue our last header
    out += line_end_;
  }
  return rest;
}

void Rewriter::write_header_line(std::string_view line, std::string& out) {
  const std::string_view name = header_name(line);
  const auto is_named = [&](std::string_view other) { return ascii::equal_ignoring_case(name, other); };
  if (!is_continuation(line)) dropping_ = std::ranges::any_of(own_headers_, is_named);
  if (dropping_) return;
  line_is_open_ = !line.ends_with('\n');
  if (!tags_.subject_tag.empty() && is_named("Subject")) {
    const auto colon = line.find(':');
    if (const auto subject = tagged_subject(line.substr(colon + 1), std::exchange(tags_.subject_tag, {}))) {
      out.append(line.substr(0, colon + 1)).append(*subject);
      return;
    }
  }
  out += line;
}

void Rewriter::end_headers(std::string& out) {
  in_headers_ = false;
  if (tags_.subject_tag.empty()) return;
  if (line_is_open_) out += line_end_;
  out.append("Subject:").append(tagged_subject({}, tags_.subject_tag).value_or("")).append(line_end_);
}

void rewrite(std::string_view message, Tags tags, const std::vector<std::string_view>& own_headers,
             std::string& out) {
  constexpr std::size_t room_for_tags = 1024;
  out.reserve(out.size() + message.size() + room_for_tags);
  Rewriter rewriter(std::move(tags), own_headers);
  rewriter.write(message, out);
  rewriter.finish(out);
}

}  // namespace junkd
