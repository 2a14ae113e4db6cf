# Runs when a user moves, copies or uploads a message into Junk.
require ["vnd.dovecot.pipe", "copy", "imapsieve", "environment", "variables"];

if environment :matches "imap.user" "*" {
  pipe :copy "junkd-learn" ["spam", "${1}"];
}
