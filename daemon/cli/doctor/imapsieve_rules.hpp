#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "daemon/mailboxes/stores/doveconf.hpp"

namespace junkd::doctor {

// Which Sieve scripts Dovecot 2.3 or 2.4 runs when a user moves a message. Folders have the names that a mail
// client sees, with the namespace's prefix.
class ImapSieveRules {
 public:
  // `settings` is what `doveconf -n` prints. What is not understood is passed over.
  explicit ImapSieveRules(std::string_view settings);

  [[nodiscard]] const std::string& prefix() const { return prefix_; }

  // Those that are marked \Junk, or else just Junk.
  [[nodiscard]] const std::vector<std::string>& junk_folders() const { return junk_folders_; }

  // Their paths.
  [[nodiscard]] std::vector<std::string> scripts_for(const std::string& from, const std::string& to) const;

 private:
  struct Rule {
    std::string from = "*";  // patterns
    std::string to = "*";
    std::string script;
  };

  void read(const doveconf::Section& section, const std::string& prefix, const Rule& so_far);
  void read_numbered_rules(const doveconf::Section& plugin);

  std::string prefix_;
  std::vector<std::string> junk_folders_;
  std::vector<Rule> rules_;
};

}  // namespace junkd::doctor
