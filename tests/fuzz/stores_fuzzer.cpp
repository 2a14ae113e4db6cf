// What IMAP servers, doveadm and doveconf say, and an admin's imaps:// address. However the bytes are split,
// they give the same messages.

#include <cstdint>
#include <cstdlib>

#include "core/ascii.hpp"
#include "daemon/mailboxes/stores/doveadm_output.hpp"
#include "daemon/mailboxes/stores/doveconf.hpp"
#include "daemon/mailboxes/stores/imap_address.hpp"
#include "daemon/mailboxes/stores/imap_listing.hpp"
#include "tests/support/scratch_folder.hpp"

namespace {

using namespace junkd;

std::string facts_in(imap::Response& response) {
  std::string facts = imap::uid_validity(response).value_or("");
  auto folder = imap::listed_folder(response, imap::foreign_prefixes(response)).value_or(MailStore::Folder{});
  // It goes back to the server inside a command.
  if (ascii::printable(folder.handle) != folder.handle) std::abort();
  imap::read_status(response, folder);
  if (const imap::Value* body = imap::fetched(response, "BODY[]<0>")) facts += body->text;
  if (const auto entry = imap::listed_entry(response)) facts += entry->key;
  return facts + folder.name + folder.stamp + '\n';
}

std::string from_imap(std::string_view input, std::size_t piece) {
  imap::ResponseReader reader;
  std::string facts;
  const std::string error = test::error_of([&] {
    for (std::size_t at = 0; at < input.size(); at += piece) {
      std::string_view bytes = input.substr(at, piece);
      while (auto response = reader.take(bytes)) facts += facts_in(*response);
    }
  });
  return facts + error;
}

std::string from_doveadm(std::string_view input, std::size_t piece) {
  std::string messages;
  doveadm::MessageReader reader("ann", "5ec4e7", [&](std::uint64_t uid, const FetchedMessage& message) {
    messages += std::to_string(uid) + message.lesson;
    return true;
  });
  for (std::size_t at = 0; at < input.size() && reader.feed(input.substr(at, piece));) at += piece;
  return messages;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  if (from_imap(input, size) != from_imap(input, 1)) std::abort();
  if (from_doveadm(input, size) != from_doveadm(input, 1)) std::abort();
  test::error_of([&] { doveadm::parse_entries(input); });
  test::error_of([&] { imap::Address::parse(input); });
  test::error_of([&] { imap::password_in(input, "file"); });
  doveconf::folders_in(doveconf::parse(input));
  return 0;
}
