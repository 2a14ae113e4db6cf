#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "core/file.hpp"
#include "core/model/judgement.hpp"

// Reads one message from where it is stored.
namespace junkd {

enum class Extent : std::uint8_t {
  headers,       // perhaps with the start of the body; about 256 KiB at most
  what_is_read,  // by a scan
  lesson,        // the same, of the original if the site's SpamAssassin has wrapped it
  whole,         // up to 128 MiB
};

// The message in the next `size` bytes of `file`, in any form that UnpackedFile reads. Throws Error, which is
// bad_data and names the way that works if it is in a form that cannot be read.
std::string read_message(const File& file, Extent extent,
                         std::size_t size = std::numeric_limits<std::size_t>::max());

struct SkippedFile {
  std::string path;
  std::string reason;  // one of a few, so that they can be counted
};

struct StoredMessage {
  std::string path;
  Label label = Label::ham;
  std::size_t offset = 0;
  std::size_t size = std::numeric_limits<std::size_t>::max();
  std::size_t number = 0;  // from 1, in an mbox of several
  bool from_mbox = false;
  bool is_mail = true;               // only a file that was named itself is listed although it is not
  std::shared_ptr<const File> copy;  // of a pipe, which can be read only once

  // The path, and the number if there is one.
  [[nodiscard]] std::string name() const;

  // Any thread may call it. Throws Error.
  [[nodiscard]] std::string read(Extent extent = Extent::what_is_read) const;

  // As a lesson. Nothing if it cannot be read, as when a mail client has renamed it since it was found.
  [[nodiscard]] std::optional<std::string> try_to_read() const;
  [[nodiscard]] SkippedFile as_unreadable() const;
};

}  // namespace junkd
