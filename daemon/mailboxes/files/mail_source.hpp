#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "daemon/mailboxes/files/stored_message.hpp"

// Finds the messages in what a user names: a message, an mbox, a Maildir, a folder of those, or a pipe.
namespace junkd {

struct MailPath {
  std::string path;          // "-" is standard input
  Label label = Label::ham;  // where there is one
};

struct FoundMail {
  std::vector<StoredMessage> messages;  // in the order given; a folder's by name
  std::vector<SkippedFile> skipped;
};

// The subfolders of a Maildir are skipped, since they may be of the other class. Throws Error if one of
// `paths` is missing or unreadable.
FoundMail find_mail(const std::vector<MailPath>& paths);

// The same for mail that is labelled by where it lies. Where paths overlap, the more specific one gives the
// label, and spam wins a tie. Junk and Trash inside a folder of good mail are skipped. A file may be guessed
// to be an mbox although its first line is missing.
FoundMail find_sorted_mail(const std::vector<MailPath>& paths);

// The lines "spam|ham PATH" of an index. Throws Error naming the line.
std::vector<MailPath> read_index(const std::filesystem::path& index);

// One message, unless its first line shows an mbox or doveadm's output. Read `whole`, it is always one.
std::variant<std::string, FoundMail> read_standard_input(Extent extent);

// All of it as one message, whatever it holds.
std::string read_one_from_standard_input();

// A line for each reason, with a count and examples; empty if nothing was skipped.
std::string describe(const std::vector<SkippedFile>& skipped);

}  // namespace junkd
