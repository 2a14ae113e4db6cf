# Runs when a user moves or copies a message out of Junk.
require ["vnd.dovecot.pipe", "copy", "imapsieve", "environment", "variables", "special-use"];

if environment :matches "imap.mailbox" "*" {
  set "mailbox" "${1}";
}

# Deleting from Junk is a move to Trash, and must not teach that spam is good. Clients that make a Trash of
# their own do not mark it, so the usual names count as well.
if anyof (specialuse_exists "${mailbox}" "\\Trash",
          specialuse_exists "${mailbox}" "\\Junk",
          string :matches "${mailbox}" ["Junk*", "Spam*", "Trash*", "Deleted*", "Expunged*", "Papierkorb*",
                                        "Gelöschte*", "Corbeille*", "Papelera*", "Cestino*", "Lixeira*",
                                        "Prullenbak*", "INBOX?Junk*", "INBOX?Spam*", "INBOX?Trash*",
                                        "INBOX?Deleted*"]) {
  stop;
}

if environment :matches "imap.user" "*" {
  pipe :copy "junkd-learn" ["ham", "${1}"];
}
