#include "daemon/mailboxes/stored_message.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "core/ascii.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/report_wrapper.hpp"
#include "core/text_file.hpp"
#include "daemon/mailboxes/foreign_formats.hpp"
#include "daemon/mailboxes/mbox.hpp"
#include "daemon/mailboxes/unpacked_file.hpp"

namespace junkd {
namespace {

constexpr std::size_t largest_headers = 256U << 10U;
constexpr std::size_t largest_whole_message = 128U << 20U;

struct WholeBuffer {
  void append(std::string_view bytes) { text += bytes; }
  [[nodiscard]] bool full() const { return text.size() >= largest_whole_message; }
  std::string take() && { return std::move(text); }

  std::string text;
};

struct HeadersBuffer : WholeBuffer {
  [[nodiscard]] bool full() const {
    return text.size() >= largest_headers || text.find("\n\n") != std::string::npos ||
           text.find("\n\r\n") != std::string::npos;
  }
};

template <typename Buffer>
std::string collect(UnpackedFile& file) {
  Buffer buffer;
  // A message may truly have no headers, so empty lines go only if mail follows them.
  const std::string_view first = file.next();
  const std::string_view trimmed = without_leading_blanks(first);
  buffer.append(trimmed.size() < first.size() && looks_like_mail(trimmed) ? trimmed : first);
  while (!buffer.full()) {
    const std::string_view piece = file.next();
    if (piece.empty()) break;
    buffer.append(piece);
  }
  return std::move(buffer).take();
}

}  // namespace

std::string read_message(const File& file, Extent extent, std::size_t size) {
  UnpackedFile unpacked(file, size);
  if (const auto format = foreign_format(unpacked.start()))
    throw Error(Fault::bad_data, fmt::format("{} is {}", ascii::printable(file.path().native()), *format));
  if (extent == Extent::headers) return collect<HeadersBuffer>(unpacked);
  if (extent == Extent::whole) return collect<WholeBuffer>(unpacked);
  return extent == Extent::lesson ? collect<LessonBuffer>(unpacked) : collect<MessageBuffer>(unpacked);
}

std::string StoredMessage::name() const { return number == 0 ? path : fmt::format("{}:{}", path, number); }

std::string StoredMessage::read(Extent extent) const {
  const File file(copy ? fmt::format("/proc/self/fd/{}", copy->descriptor()) : path, O_RDONLY);
  if (offset > 0) file.seek(offset);
  std::string message = read_message(file, extent, size);
  if (from_mbox) return unescape_from_lines(std::move(message));
  return message;
}

std::optional<std::string> StoredMessage::try_to_read() const {
  try {
    return read(Extent::lesson);
  } catch (const Error&) {
    return std::nullopt;
  }
}

SkippedFile StoredMessage::as_unreadable() const { return {name(), "cannot be read"}; }

}  // namespace junkd
