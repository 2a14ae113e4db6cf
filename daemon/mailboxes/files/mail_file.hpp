#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "daemon/mailboxes/files/stored_message.hpp"

namespace junkd {

// Finds the messages in one file after another. Any thread may call it.
class MailFiles {
 public:
  enum class Splitting : std::uint8_t {
    wary,  // one message is expected, perhaps from a mail server that writes a "From " line and escapes none
    usual,
    eager,  // a file that starts as a message does, and whose name says nothing, may be guessed to be an mbox
  };

  explicit MailFiles(Splitting splitting) : splitting_(splitting) {}

  // At least one, each made from `whole`. A compressed mbox is unpacked into a nameless file in $TMPDIR or
  // /var/tmp. Throws Error, which is cannot_create if that fails.
  std::vector<StoredMessage> messages_in(const File& file, StoredMessage whole);

 private:
  void unpack(const File& file, StoredMessage& whole);

  Splitting splitting_;
  std::mutex mutex_;
  std::shared_ptr<const File> unpacked_;  // one for all, since an archive may have thousands
  std::size_t unpacked_size_ = 0;
};

// The rest of a pipe, which can be read only once.
std::shared_ptr<const File> copy_in_memory(UnpackedFile& pipe);

}  // namespace junkd
