#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <string>
#include <string_view>

#include "core/file.hpp"

namespace junkd {

// Whether mail that starts so ends its lines with CR alone, as on the old Mac OS.
bool ends_lines_with_cr(std::string_view start);

// Reads a file of mail from where it stands, and undoes what was done to store it: compression by gzip, zstd,
// bzip2 or xz, Apple's .emlx frame, and bare CR as the line end. The content tells which, never the name.
// Members throw Error: bad_data if compressed data is damaged, or has grown beyond all reason.
class UnpackedFile {
 public:
  // Takes no more than `size` bytes from `file`, which must outlive it.
  explicit UnpackedFile(const File& file, std::size_t size = std::numeric_limits<std::size_t>::max());
  ~UnpackedFile();

  [[nodiscard]] std::string name() const;  // fit to print

  // What the first next() is going to give: 8 KiB or so, or more if that shows no mail.
  [[nodiscard]] std::string_view start() const { return piece_; }

  // The next piece, which lasts until the next call. Empty at the end.
  std::string_view next();

  // Whether offsets in what is read are offsets in the file.
  [[nodiscard]] bool keeps_offsets() const { return !decompressor_ && !is_emlx_; }

  // Whether it is an .emlx that Apple Mail has marked as deleted. Uses up the file.
  bool is_deleted_emlx();

 private:
  class Decompressor;

  void read_packed(std::string& bytes, std::size_t most);
  void read(std::size_t most);
  void finish_piece();

  const File& file_;
  std::size_t left_in_file_;
  std::unique_ptr<Decompressor> decompressor_;
  std::string piece_;
  bool started_ = false;
  bool bare_cr_ = false;
  bool is_emlx_ = false;
  std::size_t left_in_frame_ = std::numeric_limits<std::size_t>::max();
  std::string after_frame_;
};

}  // namespace junkd
