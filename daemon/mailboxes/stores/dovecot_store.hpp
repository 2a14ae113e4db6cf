#pragma once

#include <memory>

#include "daemon/mailboxes/stores/mail_store.hpp"

namespace junkd {

// Every user of this machine's Dovecot 2.3 or 2.4, through doveadm, which reads whatever Dovecot can. It is
// not an IMAP login, so it leaves \Recent and last-login records alone, and sets off no automatic expunge.
// Throws Error if doveadm is missing or the users cannot be listed.
std::unique_ptr<MailStore> open_dovecot_store();

}  // namespace junkd
