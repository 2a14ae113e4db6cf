// The files and values that admins write: settings, aliases, indexes, stored mail, addresses and times.

#include <fcntl.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

#include "core/mail/report_wrapper.hpp"
#include "daemon/mailboxes/files/filter_marks.hpp"
#include "daemon/mailboxes/files/mail_source.hpp"
#include "daemon/mailboxes/files/mbox.hpp"
#include "daemon/mailboxes/files/sorted_folders.hpp"
#include "daemon/service/time_text.hpp"
#include "daemon/service/user_map.hpp"
#include "daemon/settings/settings.hpp"
#include "tests/support/scratch_folder.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace junkd;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const File file(::memfd_create("fuzz", 0), "the input");
  file.write(bytes);
  const std::string path = "/proc/self/fd/" + std::to_string(file.descriptor());

  // An Error is a fine answer to any of these; any other exception is a find.
  test::error_of([&] { describe(load_settings({{}, path})); });
  test::error_of(
      [&] { std::ignore = UserMap({path}).user_for("a+b@c", [](std::string_view) { return false; }); });
  test::error_of([&] { read_index(path); });
  test::error_of([&] { Address::parse(bytes); });
  test::error_of([&] { parse_time(bytes, time_now()); });
  test::error_of([&] {
    const FoundMail found = find_sorted_mail({{path}});
    lessons_from_folders(found, "X-Junkd", time_now());
    for (const StoredMessage& message : found.messages) std::ignore = message.read(Extent::vouched_lesson);
  });

  const std::string message(bytes);
  const auto marks =
      find_filter_marks({.ham = std::vector<std::string>(20), .spam = std::vector(10, message)});
  std::ignore = as_lesson(bytes);
  std::ignore = without_marks(message, marks);

  using Form = MboxScanner::Form;
  for (const auto form : {Form::message, Form::mbox, Form::fetched}) {
    MboxScanner whole(form);
    MboxScanner bytewise(form);
    whole.feed(bytes);
    for (const char& byte : bytes) bytewise.feed({&byte, 1});
    if (whole.messages() != bytewise.messages()) std::abort();
  }
  return 0;
}
