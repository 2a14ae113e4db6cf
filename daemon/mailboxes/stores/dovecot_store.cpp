#include "daemon/mailboxes/stores/dovecot_store.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <cstdlib>
#include <map>
#include <set>

#include "core/text_file.hpp"
#include "daemon/mailboxes/stores/doveadm_output.hpp"
#include "daemon/mailboxes/stores/doveconf.hpp"
#include "daemon/net/program.hpp"

namespace junkd {
namespace {

using Arguments = std::vector<std::string>;

constexpr std::size_t largest_listing = std::size_t{1} << 30U;
constexpr std::size_t piece_size = 65'536;

struct Answer {
  std::string output;
  bool succeeded = false;
  std::string complaint;  // there may be one all the same
};

std::string text_of(const boost::json::value& row, std::string_view key) {
  const boost::json::value& value = row.at(key);
  return value.is_string() ? std::string(value.get_string())
                           : std::to_string(value.to_number<std::uint64_t>());
}

// None if doveadm was cut short.
boost::json::array rows_of(const Answer& answer) {
  boost::json::error_code malformed;
  boost::json::value rows = boost::json::parse(answer.output, malformed);
  if (rows.is_array()) return std::move(rows.get_array());
  if (!answer.succeeded || answer.output.empty()) return {};
  throw Error(Fault::protocol, "doveadm's list of folders is not JSON");
}

// Users are always named on standard input, because -u takes * and ? for wildcards. A folder's name may hold
// wildcards too, so its GUID, which is the handle, goes with it.
Arguments fetch_command(const char* format, const char* fields, const MailStore::Folder& folder) {
  Arguments command = {"-f", format, "fetch", "-F", "-", "--", fields, "mailbox", folder.name};
  if (!folder.handle.empty()) command.insert(command.end(), {"mailbox-guid", folder.handle});
  return command;
}

Error no_users(const Answer& answer) {
  const std::string problem =
      "Dovecot lists no users" + (answer.complaint.empty() ? "" : " (" + answer.complaint + ')');
  if (!answer.succeeded && ::geteuid() != 0) return {Fault::not_permitted, problem + ". Run this as root"};
  return {Fault::unavailable,
          problem +
              ". `doveadm user '*'` must show them: Dovecot must be running, an SQL or LDAP userdb needs its "
              "iterate settings, and a static one cannot list. Or name the folder that holds the Maildirs"};
}

class DovecotStore : public MailStore {
 public:
  explicit DovecotStore(std::string program) : program_(std::move(program)) {
    // doveadm honours this variable, but does not hand it on to doveconf.
    const char* file = std::getenv("CONFIG_FILE");
    const Answer settings = ask(file ? Arguments{"-c", file, "config", "-n"} : Arguments{"config", "-n"});
    const Answer listed = settings.succeeded ? ask({"user", "*"}) : settings;
    if (!listed.succeeded || listed.output.empty()) throw no_users(listed);
    configured_ = doveconf::folders_in(doveconf::parse(settings.output));
    const auto names = lines_of(listed.output);
    const std::set<std::string_view> distinct(names.begin(), names.end());
    users_.assign(distinct.begin(), distinct.end());
  }

  std::vector<std::string> users() override { return users_; }

  std::string place_of(const std::string& user) override { return "dovecot " + user; }

  std::vector<Folder> folders(const std::string& user) override {
    if (!std::exchange(surveyed_, true)) all_answered_ = survey(users_).complaint.empty();
    if (!all_answered_ && !folders_.contains(user)) {
      // doveadm logs that it cannot list a user's folders, but succeeds.
      const Answer alone = survey({user});
      const bool has_failed = !alone.succeeded || alone.complaint.find(": Error: ") != std::string::npos;
      if (has_failed && !folders_.contains(user)) throw Error(Fault::io, alone.complaint);
    }
    std::vector<Folder> found;
    for (const auto& [name, folder] : folders_[user]) found.push_back(folder);
    return found;
  }

  std::vector<Entry> entries(const std::string& user, const Folder& folder) override {
    if (folder.stamp == stamp_of_empty_folder) return {};
    const Answer answer = ask(fetch_command("tab", doveadm::entry_fields, folder), {user});
    if (!answer.succeeded) throw Error(Fault::io, answer.complaint);
    std::vector<Entry> found = doveadm::parse_entries(answer.output);
    if (folder.handle.empty() && !found.empty())
      throw Error(Fault::try_again, "doveadm gave no status for it");
    return found;
  }

  void fetch(const std::string& user, const Folder& folder, std::span<const std::string> keys,
             const Receiver& receive) override {
    fetch_by_uid(keys, receive, [&](const std::string& set, const UidReceiver& take) {
      Arguments command = fetch_command("pager", doveadm::MessageReader::fields, folder);
      command.insert(command.end(), {"uid", set});
      Program doveadm(program_, command, user + '\n');
      doveadm::MessageReader reader(user, folder.handle, take);
      bool in_form = true;
      for (std::string piece; in_form && doveadm.output().read(piece, piece_size) > 0; piece.clear())
        in_form = reader.feed(piece);
      if (const auto failure = doveadm.finish()) throw BrokenOff(*failure);
      if (!in_form || !reader.is_between_messages())
        throw BrokenOff("it has not the size that Dovecot states");
    });
  }

 private:
  [[nodiscard]] Answer ask(const Arguments& command, const std::vector<std::string>& users = {}) const {
    Program doveadm(program_, command, fmt::format("{}\n", fmt::join(users, "\n")));
    std::string output;
    if (doveadm.output().read(output, largest_listing) == largest_listing)
      throw Error(Fault::bad_data, "doveadm's list is over the limit of 1 GiB");
    const auto failure = doveadm.finish();
    return {std::move(output), !failure, failure.value_or(doveadm.complaint())};
  }

  // Notes the folders of all these users, with one process unless something is broken. Given two patterns,
  // doveadm looks in all the private namespaces and in no others.
  Answer survey(const std::vector<std::string>& users) {
    Answer status = ask({"-f", "json", "mailbox", "status", "-F", "-", "--",
                         "guid uidvalidity uidnext messages unseen recent highestmodseq", "*", "*"},
                        users);
    for (const auto& row : rows_of(status)) {
      Folder* folder = add_folder(row);
      if (folder == nullptr) continue;
      folder->handle = text_of(row, "guid");
      folder->validity = folder->handle + ' ' + text_of(row, "uidvalidity");
      folder->stamp = folder_stamp([&](auto name) { return whole_number(text_of(row, name)).value_or(0); });
    }
    // A folder that has no status is listed all the same, so that entries() can say what is wrong with it.
    if (!status.succeeded) {
      for (const auto& row :
           rows_of(ask({"-f", "json", "mailbox", "list", "-F", "-", "--", "*", "*"}, users))) {
        if (folders_.contains(text_of(row, "username"))) add_folder(row);
      }
    }
    return status;
  }

  Folder* add_folder(const boost::json::value& row) {
    const std::string name = text_of(row, "mailbox");
    const auto lies_in = [&](const std::string& prefix) { return name.starts_with(prefix); };
    if (std::ranges::any_of(configured_.foreign_prefixes, lies_in)) return nullptr;
    Folder& folder = folders_[text_of(row, "username")][name];
    folder.name = name;
    const auto use = configured_.special_use.find(name);
    if (use != configured_.special_use.end()) folder.special_use = use->second;
    return &folder;
  }

  std::string program_;
  doveconf::Folders configured_;
  std::vector<std::string> users_;
  std::map<std::string, std::map<std::string, Folder>> folders_;  // by user and name
  bool surveyed_ = false;
  bool all_answered_ = false;
};

}  // namespace

std::unique_ptr<MailStore> open_dovecot_store() {
  const auto program = find_program("doveadm");
  if (!program) {
    throw Error(Fault::unavailable,
                "doveadm is not installed here: run this on Dovecot's machine, or use imaps://USER@HOST");
  }
  return std::make_unique<DovecotStore>(*program);
}

}  // namespace junkd
