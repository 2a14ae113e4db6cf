#pragma once

#include <memory>
#include <string>

#include "daemon/mailboxes/stores/mail_store.hpp"

namespace junkd {

// The one user of imaps://USER@HOST[:PORT]. Folders are only ever opened read-only, and a lost connection is
// made anew. Throws Error if it cannot log in; no error repeats the password, also if `url` holds it.
std::unique_ptr<MailStore> open_imap_store(const std::string& url, const RemoteOptions& options);

}  // namespace junkd
