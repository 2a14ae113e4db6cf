#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "daemon/mailboxes/files/maildir.hpp"
#include "daemon/mailboxes/stores/mail_store.hpp"

// Maildirs as a MailStore, with their folders as Maildir++ or LAYOUT=fs has them.
namespace junkd::maildir {

// Its folders have no special uses.
std::unique_ptr<MailStore> open_store(const std::vector<Location>& maildirs);

// The Maildir that `folder` is, or all those below it. Links are followed only in the name `folder` itself.
// Folders have the special uses that this machine's Dovecot gives them. Throws Error if there is none.
std::unique_ptr<MailStore> open_store_below(const std::filesystem::path& folder);

}  // namespace junkd::maildir
