#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "daemon/mailboxes/stores/mail_store.hpp"

// What the stores whose keys are IMAP's UIDs have in common.
namespace junkd {

// A server broke off its answer, as it does when it is restarted or meets a damaged message.
class BrokenOff : public Error {
 public:
  explicit BrokenOff(const std::string& cause) : Error(Fault::try_again, cause) {}
};

// Nothing unless all of `text` is one.
std::optional<std::uint64_t> whole_number(std::string_view text);

constexpr std::string_view stamp_of_empty_folder = "empty";

// `status` gives an item of IMAP's STATUS by its name in lower case, or 0.
std::string folder_stamp(const std::function<std::uint64_t(std::string_view)>& status);

// Takes a message, and says whether it was still wanted.
using UidReceiver = std::function<bool(std::uint64_t uid, FetchedMessage message)>;

// Asks a server for a set such as "1:5,9", and passes on what comes.
using UidRequest = std::function<void(const std::string& set, const UidReceiver&)>;

// MailStore::fetch(), in as few requests as a command line allows. After BrokenOff it asks for the rest. A
// message at which that happens twice is passed over, and Error is thrown once the others are in.
void fetch_by_uid(std::span<const std::string> keys, const MailStore::Receiver& receive,
                  const UidRequest& request);

}  // namespace junkd
