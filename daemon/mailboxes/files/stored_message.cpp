#include "daemon/mailboxes/files/stored_message.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "core/mail/header_block.hpp"
#include "core/mail/report_wrapper.hpp"
#include "core/text_file.hpp"
#include "daemon/mailboxes/files/foreign_formats.hpp"
#include "daemon/mailboxes/files/mbox.hpp"

namespace junkd {
namespace {

constexpr std::size_t largest_headers = 256U << 10U;
constexpr std::size_t largest_whole_message = 128U << 20U;

constexpr std::string_view badly_compressed = "compressed, but damaged or far too large";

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

std::string collect(UnpackedFile& file, auto buffer) {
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

std::string read_message(const File& file, Extent extent) {
  UnpackedFile unpacked(file);
  return read_message(unpacked, extent);
}

std::string read_message(UnpackedFile& file, Extent extent) {
  if (const auto format = foreign_format(file.start()))
    throw Error(Fault::bad_data, fmt::format("{} is {}", file.name(), *format));
  if (extent == Extent::headers) return collect(file, HeadersBuffer());
  if (extent == Extent::what_is_read) return collect(file, MessageBuffer());
  if (extent == Extent::whole) return collect(file, WholeBuffer());
  return collect(file, LessonBuffer(extent == Extent::lesson ? Wrappers::proven : Wrappers::all));
}

SkippedFile skipped_for(std::string path, const Error& error) {
  return {std::move(path), std::string(error.fault() == Fault::bad_data ? badly_compressed : unreadable)};
}

std::string StoredMessage::name() const { return number == 0 ? path : fmt::format("{}:{}", path, number); }

std::string StoredMessage::complaint() const { return fmt::format("{} is {}", path, problem); }

std::string StoredMessage::read(Extent extent) const {
  const File file(copy ? fmt::format("/proc/self/fd/{}", copy->descriptor()) : path, O_RDONLY);
  if (offset > 0) file.seek(offset);
  UnpackedFile unpacked(file, size);
  std::string message = read_message(unpacked, extent);
  if (from_mbox) return unescape_from_lines(std::move(message));
  return message;
}

}  // namespace junkd
