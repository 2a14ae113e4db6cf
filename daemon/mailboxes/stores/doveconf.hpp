#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

// What `doveconf -n` prints, in Dovecot 2.3 and 2.4. What is not understood is passed over.
namespace junkd::doveconf {

// KIND NAME { KEY = VALUE ... }
struct Section {
  std::string kind;
  std::string name;
  std::map<std::string, std::string> values;
  std::vector<Section> sections;

  [[nodiscard]] std::string value(const std::string& key, const std::string& otherwise = {}) const;

  // Whether it has no bearing on what a mail client sees.
  [[nodiscard]] bool is_for_other_protocol() const;

  // Of a `mailbox` section: the name that a client sees, in a namespace with that prefix.
  [[nodiscard]] std::string folder(const std::string& prefix) const;
};

Section parse(std::string_view settings);

struct Folders {
  std::map<std::string, std::string> special_use;  // by a folder's whole name
  std::vector<std::string> foreign_prefixes;       // of shared, public and virtual namespaces
};

Folders folders_in(const Section& settings);

}  // namespace junkd::doveconf
