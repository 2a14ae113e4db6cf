#include "daemon/mailboxes/stores/doveconf.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "core/ascii.hpp"
#include "core/mail/text_search.hpp"

namespace junkd::doveconf {
namespace {

constexpr int deepest_section = 16;

std::string unquoted(std::string_view text) {
  return boost::replace_all_copy(std::string(ascii::trim(text, " \"")), "\\\\", "\\");
}

// Takes lines off `settings` up to the section's closing brace.
Section take_section(std::string_view& settings, int depth) {
  Section section;
  while (!settings.empty()) {
    std::string_view line = ascii::trim(take_until(settings, '\n'));
    if (line == "}") break;
    if (line.ends_with(" {") && depth < deepest_section) {
      line.remove_suffix(2);
      Section& inner = section.sections.emplace_back(take_section(settings, depth + 1));
      inner.kind = take_until(line, ' ');
      inner.name = unquoted(line);
    } else {
      const std::string key = unquoted(take_until(line, '='));
      section.values[key] = unquoted(line);
    }
  }
  return section;
}

void collect(const Section& section, std::string prefix, Folders& folders) {
  if (section.is_for_other_protocol()) return;
  if (section.kind == "namespace") {
    prefix = section.value("prefix");
    const bool is_own = section.value("type", "private") == "private" &&
                        !section.value("location").starts_with("virtual:") &&
                        section.value("mail_driver") != "virtual";
    const std::string start = prefix.substr(0, prefix.find_first_of("%$"));  // before the owner's name
    if (!is_own && !start.empty()) folders.foreign_prefixes.push_back(start);
  }
  if (section.kind == "mailbox" && section.values.contains("special_use"))
    folders.special_use[section.folder(prefix)] = section.value("special_use");
  for (const Section& inner : section.sections) collect(inner, prefix, folders);
}

}  // namespace

std::string Section::value(const std::string& key, const std::string& otherwise) const {
  const auto found = values.find(key);
  return found == values.end() || found->second.empty() ? otherwise : found->second;
}

bool Section::is_for_other_protocol() const {
  return kind == "protocol" && name != "imap" && !name.starts_with('!');
}

std::string Section::folder(const std::string& prefix) const {
  return name == "INBOX" || name == "*" ? name : prefix + name;
}

Section parse(std::string_view settings) { return take_section(settings, 0); }

Folders folders_in(const Section& settings) {
  Folders folders;
  collect(settings, {}, folders);
  return folders;
}

}  // namespace junkd::doveconf
