#include "daemon/mailboxes/stores/mail_store.hpp"

#include "daemon/mailboxes/stores/dovecot_store.hpp"
#include "daemon/mailboxes/stores/imap_store.hpp"
#include "daemon/mailboxes/stores/maildir_store.hpp"

namespace junkd {

std::unique_ptr<MailStore> open_mail_store(const std::string& source, const RemoteOptions& remote) {
  // An empty variable in a script must not stand for the current folder.
  if (source.empty()) throw Error(Fault::usage, "a source of --mailboxes is empty");
  if (source == "dovecot") return open_dovecot_store();
  if (source.find("://") != std::string::npos) return open_imap_store(source, remote);
  return maildir::open_store_below(source);
}

}  // namespace junkd
