#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/file.hpp"
#include "core/model/judgement.hpp"

// Finds the messages in what a user names: a message, an mbox, a Maildir, a folder of those, or a pipe.
namespace junkd {

struct MailPath {
  std::string path;          // "-" is standard input
  Label label = Label::ham;  // where there is one
};

// How much of a message to hold in memory. Even `whole` stops at 128 MiB.
enum class Extent : std::uint8_t { what_is_read, whole };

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

  // Any thread may call these. They throw Error.
  [[nodiscard]] std::string read(Extent extent = Extent::what_is_read) const;
  [[nodiscard]] std::string read_headers()
      const;  // perhaps with the start of the body; about 256 KiB at most

  // Nothing if it cannot be read, as when a mail client has renamed it since it was found.
  [[nodiscard]] std::optional<std::string> try_to_read() const;
  [[nodiscard]] SkippedFile as_unreadable() const;
};

struct FoundMail {
  std::vector<StoredMessage> messages;  // in the order given; a folder's by name
  std::vector<SkippedFile> skipped;
};

// The subfolders of a Maildir are skipped, since they may be of the other class. Throws Error if one of
// `paths` is missing or unreadable.
FoundMail find_mail(const std::vector<MailPath>& paths);

// The lines "spam|ham PATH" of an index. Throws Error naming the line.
std::vector<MailPath> read_index(const std::filesystem::path& index);

// All of standard input as one message.
std::string read_standard_input(Extent extent = Extent::what_is_read);

// A line for each reason, with a count and examples; empty if nothing was skipped.
std::string describe(const std::vector<SkippedFile>& skipped);

}  // namespace junkd
