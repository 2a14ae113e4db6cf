#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>

#include "core/ascii.hpp"
#include "daemon/cli/doctor/checks.hpp"
#include "daemon/cli/doctor/imapsieve_rules.hpp"
#include "daemon/cli/doctor/machine.hpp"
#include "daemon/mailboxes/files/maildir.hpp"

namespace junkd::doctor {
namespace {

constexpr const char* wiring_cure =
    "copy junkd-2.3.conf or junkd-2.4.conf from /usr/share/junkd/dovecot to "
    "/etc/dovecot/conf.d/95-junkd.conf and restart Dovecot (see docs/dovecot.md)";

// Dovecot's settings as a run of words, which reads the syntax of 2.3 and 2.4 alike.
std::vector<std::string> words_of(std::string_view settings) { return split(settings, " \t\n=+;:\""); }

class Doveconf {
 public:
  explicit Doveconf(std::string file) : file_(std::move(file)) {}

  [[nodiscard]] std::optional<std::string> ask(std::vector<std::string> command) const {
    return output_of("doveconf", file_, std::move(command));
  }

  [[nodiscard]] bool loads(const std::string& protocol, std::string_view plugin) const {
    return std::ranges::count(words_of(ask({"-f", "protocol=" + protocol, "mail_plugins"}).value()), plugin) >
           0;
  }

 private:
  std::string file_;
};

std::optional<std::string> word_after(const std::vector<std::string>& words, std::string_view name) {
  const auto found = std::ranges::find(words, name);
  if (std::distance(found, words.end()) < 2) return std::nullopt;
  return *(found + 1);
}

// The text, in lower case, of every Sieve script that the settings name, by its path.
using Scripts = std::map<std::string, std::string>;

Scripts read_scripts(const std::vector<std::string>& words, Findings& findings) {
  Scripts scripts;
  for (const std::string& word : words) {
    if (!word.starts_with('/') || !word.ends_with(".sieve") || word.find('%') != std::string::npos) continue;
    const std::ifstream file(word);
    if (!file)
      findings.mistake("Dovecot names the Sieve script " + word + ", which cannot be read", wiring_cure);
    scripts[word] = ascii::lower((std::ostringstream() << file.rdbuf()).str());
  }
  return scripts;
}

bool any_has(const Scripts& scripts, std::string_view one, std::string_view other) {
  return std::ranges::any_of(scripts, [&](const auto& script) {
    return script.second.find(one) != std::string::npos && script.second.find(other) != std::string::npos;
  });
}

// Follows a move into each Junk folder, and one out of it, through Dovecot's rules.
void check_rules(const ImapSieveRules& rules, const Scripts& scripts, Findings& findings) {
  const auto passes = [&](const std::string& from, const std::string& to, const std::string& argument) {
    Scripts run;
    for (const std::string& path : rules.scripts_for(from, to)) {
      if (const auto script = scripts.find(path); script != scripts.end()) run.insert(*script);
    }
    return any_has(run, "junkd-learn", "[\"" + argument);
  };
  std::vector<std::string> untaught;
  for (const std::string& junk : rules.junk_folders()) {
    if (!passes("INBOX", junk, "spam")) untaught.push_back("into " + junk);
    if (!passes(junk, "INBOX", "ham")) untaught.push_back("out of " + junk);
  }
  if (!untaught.empty()) {
    return findings.mistake(
        fmt::format("moving mail {} teaches nothing: no IMAPSieve rule runs junkd's script",
                    fmt::join(untaught, " or ")),
        wiring_cure);
  }
  findings.ok("Dovecot tells junkd what users move into and out of Junk");
  if (!passes(rules.junk_folders().front(), "INBOX", "--rescued-to")) {
    findings.note(
        "the script for moves out of Junk does not ask junkd about the folder, so deleting spam to a "
        "bin that it does not know teaches good mail",
        wiring_cure);
  } else if (!passes("INBOX", rules.prefix() + "Junk E-mail", "spam")) {
    findings.note("the Junk folders that mail clients make, such as Junk E-mail, teach nothing", wiring_cure);
  }
}

void check_learning(const Doveconf& doveconf, const std::string& settings, const Scripts& scripts,
                    Findings& findings) {
  const auto words = words_of(settings);
  std::vector<std::string> lacking;
  if (!doveconf.loads("imap", "imap_sieve")) lacking.emplace_back("imap_sieve in IMAP's mail_plugins");
  for (const char* name : {"sieve_imapsieve", "sieve_extprograms", "vnd.dovecot.pipe"}) {
    if (std::ranges::count(words, name) == 0) lacking.emplace_back(name);
  }
  const std::string program =
      word_after(words, "sieve_pipe_bin_dir").value_or("sieve_pipe_bin_dir") + "/junkd-learn";
  if (access(program.c_str(), X_OK) != 0) lacking.push_back("the executable " + program);

  if (lacking.empty()) return check_rules(ImapSieveRules(settings), scripts, findings);
  findings.mistake(fmt::format("moving mail into or out of Junk teaches nothing: Dovecot lacks {}",
                               fmt::join(lacking, ", ")),
                   wiring_cure);
}

// With virtual users, one account runs the scripts for everybody.
void check_mail_account(const Settings& settings, const std::vector<std::string>& words, Findings& findings) {
  auto name = word_after(words, "uid");
  if (!name) name = word_after(words, "mail_uid");
  const auto account = name ? Account::find(*name) : std::nullopt;
  if (!account) return;

  const auto is_it = [&](const std::string& listed) {
    const auto other = Account::find(listed);
    return other && other->uid == account->uid;
  };
  struct stat state{};
  const bool runs_junkd = stat(settings.state.c_str(), &state) == 0 && state.st_uid == account->uid;
  if (!runs_junkd && std::ranges::none_of(settings.mail_accounts, is_it) &&
      std::ranges::none_of(settings.admin_accounts, is_it)) {
    findings.mistake(
        fmt::format("Dovecot runs Sieve as {}, who may not teach in users' names", account->name),
        fmt::format("set mail_accounts = [\"{}\"] and reload junkd", account->name));
  }
  if (const auto obstacle = account->obstacle(settings.control_socket, W_OK)) {
    findings.mistake(fmt::format("{} cannot reach junkd's control socket", account->name),
                     fmt::format("chmod o+{} {}", is_directory(*obstacle) ? "x" : "w", obstacle->string()));
  }
}

void check_followed_maildirs(const Settings& settings, Findings& findings) {
  for (const std::string& pattern : settings.follow_maildirs) {
    const auto found = std::ranges::count_if(maildir::expand(pattern), [](const maildir::Location& location) {
      const auto root = maildir::Directory::open(location.trusted, location.rest);
      return root && root->enter("cur");
    });
    if (found > 0) {
      findings.ok(fmt::format("{} matches {} Maildirs", pattern, found));
    } else {
      findings.mistake(pattern + " in follow_maildirs matches no Maildir",
                       "name the folders that hold cur/ and .Junk/, such as /home/*/Maildir");
    }
  }
}

}  // namespace

void check_dovecot(const Settings& settings, const std::string& config_file, Findings& findings) {
  if (!settings.follow_maildirs.empty()) return check_followed_maildirs(settings, findings);

  const Doveconf doveconf(config_file);
  const auto printed = doveconf.ask({"-n"});
  if (!printed) {
    return findings.note("Dovecot is not installed here, so the way of feedback was not checked",
                         "with another mail store, set follow_maildirs (see docs/dovecot.md)");
  }
  const auto words = words_of(*printed);
  const auto scripts = read_scripts(words, findings);
  const bool sieve_at_delivery = doveconf.loads("lmtp", "sieve") || doveconf.loads("lda", "sieve");
  if (sieve_at_delivery && any_has(scripts, "fileinto", ascii::lower(settings.flag_header))) {
    findings.ok("Dovecot files tagged mail in Junk");
  } else {
    findings.mistake(
        fmt::format("no Sieve script of the site files mail with {}: YES in Junk", settings.flag_header),
        wiring_cure);
  }
  check_learning(doveconf, *printed, scripts, findings);
  check_mail_account(settings, words, findings);
}

}  // namespace junkd::doctor
