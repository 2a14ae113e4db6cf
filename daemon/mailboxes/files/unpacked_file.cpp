#include "daemon/mailboxes/files/unpacked_file.hpp"

#include <archive.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <exception>

#include "core/mail/header_block.hpp"
#include "core/mail/limits.hpp"
#include "core/mail/text_search.hpp"
#include "core/text_file.hpp"

namespace junkd {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t first_piece_size = 8 * limits::kib;
constexpr std::size_t piece_size = 64 * limits::kib;
// Beyond the size of the largest message. Real mailboxes shrink to between a half and a twentieth.
constexpr std::size_t greatest_compression = 200;

bool is_compressed(std::string_view start) {
  constexpr std::array signatures = {"\x1F\x8B\x08"sv, "\x28\xB5\x2F\xFD"sv, "\x50\x2A\x4D\x18"sv,
                                     "\xFD\x37zXZ\0"sv};
  return std::ranges::any_of(signatures, [&](auto signature) { return start.starts_with(signature); }) ||
         (start.starts_with("BZh") && start.size() > 4 && start.substr(4).starts_with("1AY&SY"));
}

}  // namespace

// A stray CR in a header is not enough: no line of the headers may end in LF.
bool ends_lines_with_cr(std::string_view start) {
  start = without_leading_blanks(start);
  const auto first_line = start.substr(0, start.find('\n'));
  const auto text = ascii::trim(first_line, "\r");
  return text.find("\r\r") != std::string_view::npos ||
         (first_line.size() == start.size() && text.find('\r') != std::string_view::npos);
}

class UnpackedFile::Decompressor {
 public:
  Decompressor(UnpackedFile& source, std::string start) : source_(source), packed_(std::move(start)) {
    if (!archive_) throw std::bad_alloc();
    archive_read_support_filter_gzip(archive_.get());
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
    if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) fail();
    archive_entry* entry = nullptr;
    const int result = archive_read_next_header(archive_.get(), &entry);
    ended_ = result == ARCHIVE_EOF;
    if (!ended_ && result != ARCHIVE_OK) fail();
  }

  void read(std::string& bytes, std::size_t most) {
    bytes.resize(ended_ ? 0 : most);
    if (ended_) return;
    const auto got = archive_read_data(archive_.get(), bytes.data(), most);
    if (got < 0) fail();
    bytes.resize(static_cast<std::size_t>(got));
    ended_ = got == 0;
    unpacked_size_ += bytes.size();
    if (unpacked_size_ > limits::message_size + greatest_compression * packed_size_) {
      throw Error(Fault::bad_data,
                  fmt::format("{} unpacks to over {} times its size: if it is mail, unpack it first",
                              source_.name(), greatest_compression));
    }
  }

 private:
  // No exception may pass through libarchive.
  static la_ssize_t supply(archive* /*archive*/, void* context, const void** bytes) {
    auto& self = *static_cast<Decompressor*>(context);
    try {
      if (self.packed_size_ > 0) self.source_.read_packed(self.packed_, piece_size);
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
    self.packed_size_ += self.packed_.size();
    *bytes = self.packed_.data();
    return static_cast<la_ssize_t>(self.packed_.size());
  }

  [[noreturn]] void fail() const {
    if (failure_) std::rethrow_exception(failure_);
    throw Error(Fault::bad_data, source_.name() + " is compressed, but damaged or cut short");
  }

  UnpackedFile& source_;
  std::string packed_;
  std::size_t packed_size_ = 0;
  std::size_t unpacked_size_ = 0;
  bool ended_ = false;
  std::exception_ptr failure_;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(), archive_read_free};
};

UnpackedFile::UnpackedFile(const File& file, std::size_t size) : file_(file), left_in_file_(size) {
  read(first_piece_size);
  if (is_compressed(piece_)) {
    decompressor_ = std::make_unique<Decompressor>(*this, std::exchange(piece_, {}));
    read(first_piece_size);
  }
  // One long header may fill the first piece.
  if (piece_.size() == first_piece_size && !looks_like_mail(without_leading_blanks(piece_))) {
    const std::string first = piece_;
    read(piece_size);
    piece_.insert(0, first);
  }
  // An .emlx is the size of the message on a line, the message, and a property list.
  std::string_view rest = piece_;
  const auto line = ascii::trim(take_until(rest, '\n'));
  std::size_t frame = 0;
  const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), frame);
  is_emlx_ = error == std::errc() && end == line.data() + line.size() && looks_like_mail(rest);
  if (is_emlx_) {
    left_in_frame_ = frame;
    piece_.erase(0, piece_.size() - rest.size());
  }
  bare_cr_ = ends_lines_with_cr(piece_);
  finish_piece();
}

UnpackedFile::~UnpackedFile() = default;

std::string UnpackedFile::name() const { return ascii::printable(file_.path().native()); }

std::string_view UnpackedFile::next() {
  if (std::exchange(started_, true)) {
    read(piece_size);
    finish_piece();
  }
  return piece_;
}

bool UnpackedFile::is_deleted_emlx() {
  if (!is_emlx_) return false;
  while (!next().empty()) {
  }
  std::string_view list = after_frame_;
  list.remove_prefix(std::min(list.find("<key>flags</key>"), list.size()));
  const auto digits = take_next(list, is_digit);
  std::uint64_t flags = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), flags);
  return (flags & 2U) != 0;
}

void UnpackedFile::read_packed(std::string& bytes, std::size_t most) {
  bytes.clear();
  const std::size_t got = file_.read(bytes, std::min(most, left_in_file_));
  left_in_file_ = got < most ? 0 : left_in_file_ - got;
}

void UnpackedFile::read(std::size_t most) {
  if (decompressor_) return decompressor_->read(piece_, most);
  read_packed(piece_, most);
}

void UnpackedFile::finish_piece() {
  if (piece_.size() > left_in_frame_) {
    if (after_frame_.size() < piece_size) after_frame_.append(piece_, left_in_frame_);
    piece_.resize(left_in_frame_);
  }
  left_in_frame_ -= piece_.size();
  if (bare_cr_) std::ranges::replace(piece_, '\r', '\n');
}

}  // namespace junkd
