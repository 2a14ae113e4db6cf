#include "daemon/mailboxes/stores/imap_response.hpp"

#include <array>
#include <utility>

#include "core/error.hpp"
#include "core/mail/limits.hpp"
#include "core/mail/text_search.hpp"
#include "daemon/mailboxes/stores/uid_fetch.hpp"

namespace junkd::imap {
namespace {

constexpr auto statuses = std::to_array<std::string_view>({"ok", "no", "bad", "bye"});

void require(bool holds, const char* otherwise) {
  if (!holds) throw Error(Fault::protocol, std::string("the IMAP server sent ") + otherwise);
}

std::string take_quoted(std::string_view& line) {
  std::string text;
  for (line.remove_prefix(1); !line.starts_with('"'); line.remove_prefix(1)) {
    if (line.starts_with('\\')) line.remove_prefix(1);
    require(!line.empty(), "a string without an end");
    text += line.front();
  }
  line.remove_prefix(1);
  return text;
}

}  // namespace

Value* value_named(std::span<Value> list, std::string_view name) {
  for (std::size_t i = 0; i + 1 < list.size(); i += 2) {
    if (ascii::equal_ignoring_case(list[i].text, name)) return &list[i + 1];
  }
  return nullptr;
}

std::optional<Response> ResponseReader::take(std::string_view& bytes) {
  while (!bytes.empty()) {
    if (literal_) {
      const std::string_view piece = bytes.substr(0, unread_);
      literal_->append(piece);
      bytes.remove_prefix(piece.size());
      unread_ -= piece.size();
      if (unread_ == 0) {
        auto [text, start] = std::exchange(literal_, std::nullopt).value().take();
        open_lists_.back().list.push_back({.text = std::move(text), .start = std::move(start)});
      }
      continue;
    }
    const bool is_whole = bytes.find('\n') != std::string_view::npos;
    const std::string_view piece = take_until(bytes, '\n');
    text_size_ += piece.size();
    require(text_size_ <= longest_text, "a response of over 256 KiB");
    line_ += piece;
    if (is_whole && take_line(ascii::trim(std::exchange(line_, {})))) {
      text_size_ = literals_ = 0;
      return std::exchange(response_, {});
    }
  }
  return std::nullopt;
}

// These two say whether the response is complete.
bool ResponseReader::take_line(std::string_view line) {
  if (open_lists_.empty()) {
    response_.tag = take_until(line, ' ');
    std::string_view kind = take_until(line, ' ');
    if (whole_number(kind)) kind = take_until(line, ' ');
    response_.kind = ascii::lower(kind);
    if (is_one_of(kind, statuses)) {
      response_.text = line;
      return true;
    }
    open_lists_.emplace_back();
  }
  if (!take_values(line)) return false;
  require(open_lists_.size() == 1, "a list without an end");
  response_.values = std::move(open_lists_.back().list);
  open_lists_.clear();
  return true;
}

bool ResponseReader::take_values(std::string_view line) {
  for (; !line.empty(); line = ascii::trim(line)) {
    if (line.starts_with('{')) {
      const auto size = whole_number(ascii::trim(line, "{}"));
      unread_ = size.value_or(0);
      require(size && unread_ <= limits::message_size, "a literal that is malformed, or over 256 MiB");
      require(++literals_ <= most_literals, "over 16 literals in a response");
      literal_.emplace();
      return false;
    }
    if (line.starts_with('(')) {
      require(open_lists_.size() <= deepest_list, "lists that are over 16 deep");
      open_lists_.emplace_back();
      line.remove_prefix(1);
    } else if (line.starts_with(')')) {
      close_list();
      line.remove_prefix(1);
    } else if (line.starts_with('"')) {
      open_lists_.back().list.push_back({take_quoted(line)});
    } else {
      const auto atom = take_while(line, [](char c) { return c != ' ' && c != '(' && c != ')'; });
      open_lists_.back().list.push_back({std::string(atom)});
    }
  }
  return true;
}

void ResponseReader::close_list() {
  require(open_lists_.size() > 1, "a list without a start");
  Value closed = std::move(open_lists_.back());
  open_lists_.pop_back();
  open_lists_.back().list.push_back(std::move(closed));
}

}  // namespace junkd::imap
