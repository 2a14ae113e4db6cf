#include "daemon/cli/doctor/imapsieve_rules.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "core/ascii.hpp"
#include "core/mail/text_search.hpp"

namespace junkd::doctor {
namespace {

using doveconf::Section;

bool matches(std::string pattern, const std::string& folder) {
  std::ranges::replace(pattern, '%', '*');
  return pattern == folder || fnmatch(pattern.c_str(), folder.c_str(), FNM_NOESCAPE) == 0;
}

}  // namespace

ImapSieveRules::ImapSieveRules(std::string_view settings) {
  const Section top = doveconf::parse(settings);
  for (const Section& section : top.sections) {
    if (section.kind == "namespace" && section.value("inbox") == "yes") prefix_ = section.value("prefix");
  }
  read(top, prefix_, {});
  if (junk_folders_.empty()) junk_folders_.push_back(prefix_ + "Junk");
}

std::vector<std::string> ImapSieveRules::scripts_for(const std::string& from, const std::string& to) const {
  std::vector<std::string> scripts;
  for (const Rule& rule : rules_) {
    if (matches(rule.from, from) && matches(rule.to, to)) scripts.push_back(rule.script);
  }
  return scripts;
}

// In 2.4 a rule is a script inside the sections that narrow it. `mailbox` takes a name without the prefix,
// and `imapsieve_from` one with it.
void ImapSieveRules::read(const Section& section, const std::string& prefix, const Rule& so_far) {
  Rule rule = so_far;
  if (section.kind == "plugin") read_numbered_rules(section);
  if (section.kind == "imapsieve_from") rule.from = section.name;
  if (section.kind == "mailbox") {
    rule.to = section.folder(prefix);
    if (holds_ignoring_case(section.value("special_use"), "\\junk")) junk_folders_.push_back(rule.to);
  }
  if (section.kind == "sieve_script" && holds_ignoring_case(section.value("cause"), "copy")) {
    rule.script = section.value("path");
    rules_.push_back(rule);
  }
  for (const Section& inner : section.sections) {
    if (!inner.is_for_other_protocol())
      read(inner, inner.kind == "namespace" ? inner.value("prefix") : prefix, rule);
  }
}

// In 2.3 all names have the prefix, and the first number that is missing ends the list.
void ImapSieveRules::read_numbered_rules(const Section& plugin) {
  for (int number = 1;; ++number) {
    const auto setting = [&](std::string_view name, const std::string& otherwise = {}) {
      return plugin.value(fmt::format("imapsieve_mailbox{}_{}", number, name), otherwise);
    };
    if (setting("name").empty()) return;
    if (!holds_ignoring_case(setting("causes", "copy"), "copy")) continue;
    for (const std::string& location : {setting("before"), setting("after")}) {
      std::string_view path = location;
      if (path.starts_with("file:")) take_until(path, ':');
      if (!path.empty())
        rules_.push_back({setting("from", "*"), setting("name"), std::string(take_until(path, ';'))});
    }
  }
}

}  // namespace junkd::doctor
