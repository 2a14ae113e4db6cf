// The files and values that admins write: settings, aliases, indexes, mboxes, addresses and times.

#include <fcntl.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

#include "daemon/mailboxes/mail_source.hpp"
#include "daemon/mailboxes/mbox.hpp"
#include "daemon/mailboxes/sorted_folders.hpp"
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
  const FoundMail found = find_mail({{path}});
  lessons_from_folders(found, "X-Junkd", time_now());
  for (const StoredMessage& message : found.messages) std::ignore = message.read();

  MboxScanner whole;
  MboxScanner bytewise;
  whole.feed(bytes);
  for (const char& byte : bytes) bytewise.feed({&byte, 1});
  if (whole.starts() != bytewise.starts()) std::abort();
  return 0;
}
