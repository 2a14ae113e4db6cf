#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/time.hpp"
#include "daemon/mailboxes/files/stored_message.hpp"
#include "daemon/mailboxes/stores/fetched_message.hpp"

namespace junkd {

inline constexpr std::size_t most_messages_in_mailbox = 2'000'000;  // so that its notes fit in one request
inline constexpr std::size_t most_folders_in_mailbox = 10'000;

// The users' mail, wherever it is kept. A store reports facts only, and never changes a message or a flag.
// One thread at a time may use it. Members throw Error; what has gone meanwhile is simply left out.
class MailStore {
 public:
  struct Folder {
    std::string name;         // whole, in UTF-8, with '.' or '/' between its levels; "INBOX" for the Inbox
    std::string handle;       // whatever the store needs to find it again
    std::string special_use;  // its attributes of RFC 6154, such as "\Junk", with spaces between them
    std::string validity;     // keys mean the same messages only while this stays the same
    std::string stamp;        // changes whenever an entry does; empty if that cannot be told
  };

  struct Entry {
    std::string key;                 // within the folder; it outlasts changes of flags
    std::vector<std::string> flags;  // as IMAP spells them, in any case: "\Seen", "\Deleted", "$Junk"
    Time arrived;                    // IMAP's INTERNALDATE
    std::string path;                // of its file, for the admin, if it has one
  };

  // Is given the position of a key, and that message. What it throws passes through fetch().
  using Receiver = std::function<void(std::size_t, FetchedMessage)>;

  virtual ~MailStore() = default;

  // Logins, as `learn --user` would be given them.
  virtual std::vector<std::string> users() = 0;

  // Tells a user's mailbox from that of a user with the same login in another store.
  virtual std::string place_of(const std::string& user) = 0;

  // Those of the user's own namespaces: no shared or public ones. It lists no messages.
  virtual std::vector<Folder> folders(const std::string& user) = 0;

  virtual std::vector<Entry> entries(const std::string& user, const Folder& folder) = 0;

  // In any order, on the caller's thread. There may be tens of thousands of `keys`. If some messages cannot
  // be read, it throws once the others are in.
  virtual void fetch(const std::string& user, const Folder& folder, std::span<const std::string> keys,
                     const Receiver& receive) = 0;

  // What looked like a mailbox or folder, but was left out so far.
  [[nodiscard]] virtual std::vector<SkippedFile> skipped() const { return {}; }
};

// What a store on another host needs besides its address.
struct RemoteOptions {
  std::filesystem::path password_file;
  std::filesystem::path ca_file;  // empty for the system's authorities
};

// `source` is a folder, "dovecot" or "imaps://USER@HOST". Throws Error.
std::unique_ptr<MailStore> open_mail_store(const std::string& source, const RemoteOptions& remote);

}  // namespace junkd
