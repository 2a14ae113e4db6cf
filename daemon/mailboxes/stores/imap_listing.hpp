#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/mailboxes/stores/imap_response.hpp"
#include "daemon/mailboxes/stores/mail_store.hpp"

// What an IMAP server's responses say about folders and messages. Each function passes over a response that
// is of another kind or lacks something.
namespace junkd::imap {

// From NAMESPACE (RFC 2342): how the names of other users' folders and of shared ones begin.
std::vector<std::string> foreign_prefixes(const Response& response);

// From LIST, if it holds the user's own mail. Its handle is its name as a command needs it.
std::optional<MailStore::Folder> listed_folder(const Response& response,
                                               const std::vector<std::string>& foreign_prefixes);

// From STATUS: its validity and its stamp.
void read_status(Response& response, MailStore::Folder& folder);

// From the answer to EXAMINE.
std::optional<std::string> uid_validity(const Response& response);

// From FETCH: one of its items, and a whole entry.
Value* fetched(Response& response, std::string_view name);
std::optional<MailStore::Entry> listed_entry(Response& response);

}  // namespace junkd::imap
