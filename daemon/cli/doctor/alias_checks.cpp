#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/mail/text_search.hpp"
#include "daemon/cli/doctor/checks.hpp"
#include "daemon/cli/doctor/machine.hpp"
#include "daemon/service/user_map.hpp"

namespace junkd::doctor {
namespace {

namespace fs = std::filesystem;

// Postfix makes these from a text file of the same name.
constexpr auto made_from_text =
    std::to_array<std::string_view>({"btree", "cdb", "dbm", "hash", "lmdb", "sdbm", "texthash"});

constexpr const char* effect = "mail to its aliases is judged without their owners' lessons";

// Why naming the file in alias_files would keep the daemon from starting; empty if it would not.
std::string objection_to(const std::string& file, const fs::path& state) {
  try {
    const UserMap readable({file});
  } catch (const Error& error) {
    return error.what();
  }
  struct stat folder{};
  const auto owner =
      stat(state.c_str(), &folder) == 0 ? Account::find(std::to_string(folder.st_uid)) : std::nullopt;
  const auto obstacle = owner ? owner->obstacle(file, R_OK) : std::nullopt;
  return obstacle ? fmt::format("{} may not read {}", owner->name, obstacle->string()) : "";
}

}  // namespace

void check_aliases(const Settings& settings, const std::string& tables, Findings& findings) {
  std::vector<std::string> files = settings.alias_files;
  std::vector<std::string> unknown;
  std::vector<std::string> others;
  for (const std::string& table : split(tables, " \t\r\n,{}")) {
    std::string_view name = table;
    if (name.starts_with("proxy:")) take_until(name, ':');
    const std::string_view type = take_until(name, ':');
    if (name.empty() || type == "nis") continue;  // Postfix's default names NIS, also where there is none
    if (!is_one_of(type, made_from_text)) {
      others.push_back(table);
      continue;
    }
    const std::string file(name);
    std::error_code absent;
    const auto is_it = [&](const std::string& known) { return fs::equivalent(known, file, absent); };
    if (std::ranges::any_of(files, is_it)) continue;
    if (const std::string objection = objection_to(file, settings.state); !objection.empty()) {
      findings.note(
          fmt::format("junkd cannot use Postfix's alias table {} ({}), so {}", file, objection, effect),
          "mend that, and run `junkd doctor` again");
      continue;
    }
    files.push_back(file);
    unknown.push_back(file);
  }

  for (const std::string& file : unknown) {
    findings.note(fmt::format("junkd does not know Postfix's alias table {}, so {}", file, effect),
                  fmt::format(R"(set alias_files = ["{}"] and reload junkd)", fmt::join(files, R"(", ")")));
  }
  for (const std::string& table : others) {
    findings.note(
        fmt::format("junkd cannot ask Postfix's alias table {}; without a copy, {}", table, effect),
        "write it to a file as lines of `alias target`, name that in alias_files, and reload junkd");
  }
}

}  // namespace junkd::doctor
