#include "daemon/mailboxes/stores/imap_listing.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <sstream>

#include "core/mail/charsets.hpp"
#include "core/mail/mail_date.hpp"
#include "core/mail/text_search.hpp"
#include "daemon/mailboxes/stores/uid_fetch.hpp"

namespace junkd::imap {
namespace {

constexpr std::size_t longest_name = 4096;

constexpr auto without_mail = std::to_array<std::string_view>({"\\Noselect", "\\NonExistent"});
constexpr auto special_uses = std::to_array<std::string_view>(
    {"\\All", "\\Archive", "\\Drafts", "\\Flagged", "\\Important", "\\Junk", "\\Sent", "\\Trash"});

// 17-Jul-1996 02:44:25 -0700
Time time_of(std::string text) {
  std::replace(text.begin(), std::ranges::find(text, ':'), '-', ' ');
  return parse_mail_date(text).value_or(Time());
}

}  // namespace

std::vector<std::string> foreign_prefixes(const Response& response) {
  std::vector<std::string> prefixes;
  if (response.kind != "namespace" || response.values.empty()) return prefixes;
  for (const Value& group : std::span(response.values).subspan(1)) {
    for (const Value& space : group.list) {
      if (!space.list.empty() && !space.list[0].text.empty()) prefixes.push_back(space.list[0].text);
    }
  }
  return prefixes;
}

std::optional<MailStore::Folder> listed_folder(const Response& response,
                                               const std::vector<std::string>& foreign_prefixes) {
  if (response.kind != "list" || response.values.size() < 3) return std::nullopt;
  const std::string& separator = response.values[1].text;
  const std::string& name = response.values[2].text;
  const auto lies_in = [whole = name + separator](const std::string& prefix) {
    return whole.starts_with(prefix);
  };
  if (name.size() > longest_name || ascii::printable(name) != name ||
      std::ranges::any_of(foreign_prefixes, lies_in))
    return std::nullopt;

  MailStore::Folder folder{.handle = (std::ostringstream() << std::quoted(name)).str()};
  for (const Value& attribute : response.values[0].list) {
    if (is_one_of(attribute.text, without_mail)) return std::nullopt;
    if (is_one_of(attribute.text, special_uses))
      folder.special_use += (folder.special_use.empty() ? "" : " ") + attribute.text;
  }
  std::string storage;
  folder.name = to_utf8(name, is_ascii(name) ? "utf-7-imap" : "utf-8", storage);
  if (separator.size() == 1 && separator != ".") std::ranges::replace(folder.name, separator[0], '/');
  if (ascii::equal_ignoring_case(name, "INBOX")) folder.name = "INBOX";
  return folder;
}

void read_status(Response& response, MailStore::Folder& folder) {
  if (response.kind != "status" || response.values.size() < 2) return;
  const auto number = [&](std::string_view name) {
    const Value* value = value_named(response.values[1].list, name);
    return value == nullptr ? 0 : whole_number(value->text).value_or(0);
  };
  folder.validity = std::to_string(number("UIDVALIDITY"));
  folder.stamp = folder_stamp(number);
}

std::optional<std::string> uid_validity(const Response& response) {
  std::string_view text = response.text;
  if (!ascii::equal_ignoring_case(take_until(text, ' '), "[UIDVALIDITY")) return std::nullopt;
  return std::string(take_until(text, ']'));
}

Value* fetched(Response& response, std::string_view name) {
  if (response.kind != "fetch" || response.values.empty()) return nullptr;
  return value_named(response.values[0].list, name);
}

std::optional<MailStore::Entry> listed_entry(Response& response) {
  const Value* uid = fetched(response, "UID");
  Value* flags = fetched(response, "FLAGS");
  const Value* date = fetched(response, "INTERNALDATE");
  if (uid == nullptr || flags == nullptr || date == nullptr || !whole_number(uid->text)) return std::nullopt;

  MailStore::Entry entry{.key = uid->text, .arrived = time_of(date->text)};
  for (Value& flag : flags->list) entry.flags.push_back(std::move(flag.text));
  return entry;
}

}  // namespace junkd::imap
