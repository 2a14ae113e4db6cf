# For a rule that names a Junk folder itself: runs when a user moves or copies a message out of it.
require ["vnd.dovecot.pipe", "copy", "imapsieve", "environment", "variables", "special-use"];

if environment :matches "imap.user" "*" { set "user" "${1}"; }
if environment :matches "imap.mailbox" "*" { set "to" "${1}"; }

# Deleting from Junk is a move too. Where the folder has no mark, junkd goes by its name.
if specialuse_exists "${to}" "\\Archive" {
  pipe :copy "junkd-learn" ["ham", "${user}"];
} elsif not anyof (specialuse_exists "${to}" "\\Trash", specialuse_exists "${to}" "\\Junk") {
  pipe :copy "junkd-learn" ["--rescued-to=${to}", "${user}"];
}
