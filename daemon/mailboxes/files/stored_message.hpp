#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>

#include "core/file.hpp"
#include "core/model/judgement.hpp"
#include "daemon/mailboxes/files/unpacked_file.hpp"

// Reads one message from where it is stored.
namespace junkd {

enum class Extent : std::uint8_t {
  headers,         // perhaps with the start of the body; about 256 KiB at most
  what_is_read,    // by a scan
  lesson,          // the same, of the original if the site's SpamAssassin has wrapped it
  vouched_lesson,  // the same, whoever has wrapped it
  whole,           // up to 128 MiB
};

// The message in `file`, in any form that UnpackedFile reads. Throws Error, which is bad_data and names the
// way that works if it is in a form that cannot be read.
std::string read_message(const File& file, Extent extent);
std::string read_message(UnpackedFile& file, Extent extent);

struct SkippedFile {
  std::string path;
  std::string reason;  // one of a few, so that they can be counted
};

constexpr std::string_view not_mail = "not mail";
constexpr std::string_view unreadable = "cannot be read";

// For a failure to read the file, as when a mail client has renamed it since it was found.
SkippedFile skipped_for(std::string path, const Error& error);

struct StoredMessage {
  std::string path;
  Label label = Label::ham;
  std::size_t offset = 0;
  std::size_t size = std::numeric_limits<std::size_t>::max();
  std::size_t number = 0;  // from 1, in an mbox of several
  bool from_mbox = false;
  bool named = false;  // it is all of a file that was named itself
  bool guessed =
      false;  // its file has no first "From " line, and could also be one message that quotes others
  bool deleted = false;      // by a mark that is outside the message
  std::string_view problem;  // such as "not mail"; only a file that was named itself is listed with one
  std::shared_ptr<const File> copy;  // of a pipe or a compressed mbox, in which one cannot seek

  // The path, and the number if there is one.
  [[nodiscard]] std::string name() const;
  // "PATH is PROBLEM".
  [[nodiscard]] std::string complaint() const;

  // Any thread may call it. Throws Error.
  [[nodiscard]] std::string read(Extent extent = Extent::what_is_read) const;
};

}  // namespace junkd
