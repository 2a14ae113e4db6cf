# Runs at delivery, before the user's own script: tagged mail goes to Junk, and is neither forwarded nor
# answered by a vacation reply.
require ["fileinto", "mailbox", "special-use"];

if header :is "X-Spam-Flag" "YES" {
  fileinto :specialuse "\\Junk" :create "Junk";
  stop;
}
