#include "daemon/mailboxes/files/mail_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "core/mail/header_block.hpp"
#include "core/mail/text_search.hpp"
#include "core/text_file.hpp"
#include "daemon/mailboxes/files/foreign_formats.hpp"
#include "daemon/mailboxes/files/mbox.hpp"

namespace junkd {
namespace {

using Form = MboxScanner::Form;

enum class Name : std::uint8_t { in_maildir, of_message, of_mbox, other };

Name kind_of_name(const std::filesystem::path& path) {
  const std::string folder = path.parent_path().filename();
  if (folder == "cur" || folder == "new") return Name::in_maildir;
  const std::string name = ascii::lower(path.filename().native());
  // MH numbers its files.
  if (name.find(".eml") != std::string::npos || std::ranges::all_of(name, is_digit)) return Name::of_message;
  return name.find("mbox") != std::string::npos ? Name::of_mbox : Name::other;
}

std::shared_ptr<const File> temporary_file() {
  const char* const set = ::secure_getenv("TMPDIR");
  const std::filesystem::path folder = set != nullptr && *set != '\0' ? set : "/var/tmp";
  std::string name = folder / "junkd-XXXXXX";
  auto file = std::make_shared<const File>(::mkostemp(name.data(), O_CLOEXEC), folder);
  if (!*file) throw file_error("make a file in", folder);
  ::unlink(name.c_str());
  return file;
}

}  // namespace

std::vector<StoredMessage> MailFiles::messages_in(const File& file, StoredMessage whole) {
  UnpackedFile unpacked(file);
  const Form form = MboxScanner::form_of(unpacked.start());
  if (const auto format = foreign_format(unpacked.start())) {
    whole.problem = *format;
    return {whole};
  }
  if (form != Form::fetched && !looks_like_mail(without_leading_blanks(unpacked.start())))
    whole.problem = not_mail;
  whole.deleted = unpacked.is_deleted_emlx();

  const Name name = kind_of_name(whole.path);
  const bool guessing = form == Form::message && name == Name::other && splitting_ == Splitting::eager;
  const bool may_hold_several = form == Form::message
                                    ? whole.problem.empty() && (guessing || name == Name::of_mbox)
                                    : whole.named || name != Name::in_maildir;
  if (!may_hold_several) return {whole};

  MboxScanner scanner(form == Form::mbox && splitting_ == Splitting::wary ? Form::message : form);
  for (auto piece = unpacked.next(); !piece.empty(); piece = unpacked.next()) scanner.feed(piece);
  const auto spans = scanner.messages();
  // Mail that quotes one message with its envelope line is likelier than a cut mbox of two.
  if (form == Form::message && spans.size() <= (guessing ? 2 : 1)) return {whole};
  whole.from_mbox = form != Form::fetched;
  if (spans.size() == 1 && form == Form::mbox) return {whole};

  if (!unpacked.keeps_offsets()) unpack(file, whole);
  whole.problem = {};
  whole.guessed = guessing;
  whole.named = whole.named && spans.size() == 1;
  std::vector messages(spans.size(), whole);
  for (std::size_t i = 0; i < spans.size(); ++i) {
    messages[i].number = spans.size() == 1 ? 0 : i + 1;
    messages[i].offset += spans[i].offset;
    messages[i].size = spans[i].size;
  }
  return messages;
}

void MailFiles::unpack(const File& file, StoredMessage& whole) try {
  const std::scoped_lock lock(mutex_);
  if (!unpacked_) unpacked_ = temporary_file();
  file.seek(0);
  UnpackedFile source(file);
  whole.offset = unpacked_size_;
  for (auto piece = source.next(); !piece.empty(); piece = source.next()) {
    unpacked_->write(piece);
    unpacked_size_ += piece.size();
  }
  whole.copy = unpacked_;
} catch (const Error& error) {
  throw Error(Fault::cannot_create,
              fmt::format("cannot unpack {}: {}; set TMPDIR to a folder with room for it",
                          ascii::printable(whole.path), error.what()));
}

std::shared_ptr<const File> copy_in_memory(UnpackedFile& pipe) {
  auto copy = std::make_shared<const File>(::memfd_create("mail", MFD_CLOEXEC), pipe.name());
  for (auto piece = pipe.next(); !piece.empty(); piece = pipe.next()) copy->write(piece);
  copy->seek(0);
  return copy;
}

}  // namespace junkd
