#include "daemon/mailboxes/stores/imap_store.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <set>

#include "core/ascii.hpp"
#include "core/file.hpp"
#include "core/mail/limits.hpp"
#include "daemon/mailboxes/stores/imap_connection.hpp"
#include "daemon/mailboxes/stores/imap_listing.hpp"
#include "daemon/mailboxes/stores/uid_fetch.hpp"

namespace junkd {
namespace {

using imap::Response;

constexpr std::size_t largest_password_file = 1U << 20U;
constexpr std::size_t most_folders = 10'000;
constexpr std::size_t largest_listing = 512U << 20U;  // in memory: about three million messages

std::size_t bytes_held(const MailStore::Entry& entry) {
  std::size_t size = sizeof entry + entry.key.size();
  for (const std::string& flag : entry.flags) size += sizeof(std::string) + flag.size();
  return size;
}

bool pass_on(Response& response, const UidReceiver& take) {
  const imap::Value* uid = imap::fetched(response, "UID");
  imap::Value* body = imap::fetched(response, "BODY[]<0>");
  // NIL, or nothing, is what is left of a message that another client has just expunged.
  if (uid == nullptr || body == nullptr || body->text.empty() || body->text == "NIL") return false;
  return take(whole_number(uid->text).value_or(0), {std::move(body->text), std::move(body->start)});
}

// Servers close sessions that were idle or have lasted long.
template <typename Work>
auto with_second_try(const Work& work) {
  try {
    return work();
  } catch (const BrokenOff&) {
    return work();
  }
}

class ImapStore : public MailStore {
 public:
  explicit ImapStore(imap::Account account) : account_(std::move(account)) {
    run("CAPABILITY", [&](const Response& response) {
      if (response.kind != "capability") return false;
      capabilities_.clear();
      for (const imap::Value& value : response.values) capabilities_.insert(ascii::lower(value.text));
      return false;
    });
  }

  std::vector<std::string> users() override { return {account_.address.user}; }

  std::string place_of(const std::string& user) override {
    return fmt::format("imaps {} {}", user, account_.address.server);
  }

  std::vector<Folder> folders(const std::string&) override {
    std::vector<Folder> found = with_second_try([&] { return list_folders(); });
    const char* changes = capabilities_.contains("condstore") ? " HIGHESTMODSEQ" : "";
    for (Folder& folder : found) {
      // If it is refused, so is EXAMINE, and entries() says why.
      with_second_try([&] {
        return run(
            fmt::format("STATUS {} (UIDVALIDITY UIDNEXT MESSAGES UNSEEN RECENT{})", folder.handle, changes),
            [&](Response& response) {
              imap::read_status(response, folder);
              return false;
            });
      });
    }
    return found;
  }

  std::vector<Entry> entries(const std::string&, const Folder& folder) override {
    if (folder.stamp == stamp_of_empty_folder) return {};
    return with_second_try([&] { return list_entries(folder); });
  }

  void fetch(const std::string&, const Folder& folder, std::span<const std::string> keys,
             const Receiver& receive) override {
    fetch_by_uid(keys, receive, [&](const std::string& set, const UidReceiver& take) {
      examine(folder);
      const std::string command =
          fmt::format("UID FETCH {} (UID BODY.PEEK[]<0.{}>)", set, limits::message_size);
      const auto refusal = run(command, [&](Response& response) { return pass_on(response, take); });
      if (refusal) throw BrokenOff(*refusal);
    });
  }

 private:
  // Only a lost connection is made anew. A server that hangs, or no longer takes the password, is not asked
  // again for every folder.
  std::optional<std::string> run(const std::string& command, const imap::Connection::Handler& handle) {
    if (failure_) throw Error(*failure_);
    try {
      if (!connection_) connection_.emplace(account_);
      return connection_->run(command, handle);
    } catch (const BrokenOff&) {
      connection_.reset();
      throw;
    } catch (const Error& error) {
      connection_.reset();
      failure_ = error;
      throw;
    }
  }

  void demand(const std::string& command, const imap::Connection::Handler& handle) {
    if (const auto refusal = run(command, handle))
      throw Error(Fault::unavailable, fmt::format("{} says: {}", account_.address.server, *refusal));
  }

  std::vector<Folder> list_folders() {
    std::vector<std::string> foreign;
    if (capabilities_.contains("namespace")) {
      demand("NAMESPACE", [&](const Response& response) {
        if (foreign.empty()) foreign = imap::foreign_prefixes(response);
        return false;
      });
    }
    std::vector<Folder> found;
    const bool must_ask = capabilities_.contains("special-use") && capabilities_.contains("list-extended");
    demand(must_ask ? R"(LIST "" "*" RETURN (SPECIAL-USE))" : R"(LIST "" "*")",
           [&](const Response& response) {
             if (auto folder = imap::listed_folder(response, foreign)) found.push_back(std::move(*folder));
             if (found.size() > most_folders) throw Error(Fault::bad_data, "there are over 10,000 folders");
             return false;
           });
    return found;
  }

  std::vector<Entry> list_entries(const Folder& folder) {
    examine(folder);
    std::vector<Entry> found;
    std::size_t size = 0;
    demand("UID FETCH 1:* (UID FLAGS INTERNALDATE)", [&](Response& response) {
      auto entry = imap::listed_entry(response);
      if (!entry) return false;
      size += bytes_held(*entry);
      if (size > largest_listing) throw Error(Fault::bad_data, "the list of messages is over 512 MiB");
      found.push_back(std::move(*entry));
      return true;
    });
    return found;
  }

  void examine(const Folder& folder) {
    std::string validity;
    demand("EXAMINE " + folder.handle, [&](const Response& response) {
      validity = imap::uid_validity(response).value_or(validity);
      return false;
    });
    if (validity != folder.validity) {
      throw Error(Fault::try_again,
                  "the server has numbered its messages anew (UIDVALIDITY); the next run will read it");
    }
  }

  imap::Account account_;
  std::optional<imap::Connection> connection_;
  std::optional<Error> failure_;
  std::set<std::string> capabilities_;
};

}  // namespace

std::unique_ptr<MailStore> open_imap_store(const std::string& url, const RemoteOptions& options) {
  imap::Account account{.address = imap::Address::parse(url), .ca_file = options.ca_file};
  if (options.password_file.empty())
    throw Error(Fault::usage,
                "imaps:// needs --password-file, with the name of a file that holds the password");
  account.password =
      imap::password_in(read_text_file(options.password_file, largest_password_file), options.password_file);
  const char* usual_ca_file = std::getenv("SSL_CERT_FILE");
  if (account.ca_file.empty() && usual_ca_file != nullptr) account.ca_file = usual_ca_file;
  return std::make_unique<ImapStore>(std::move(account));
}

}  // namespace junkd
