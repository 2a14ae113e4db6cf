#include "daemon/cli/doctor/machine.hpp"

#include <fmt/format.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <charconv>

#include "core/ascii.hpp"
#include "daemon/net/program.hpp"
#include "daemon/net/socket_group.hpp"

namespace junkd::doctor {
namespace {

constexpr std::size_t largest_output = 4 * 1024 * 1024;

}  // namespace

std::optional<std::string> output_of(const std::string& name, const std::string& config,
                                     std::vector<std::string> command) {
  const auto program = find_program(name);
  if (!program) return std::nullopt;
  if (!config.empty()) command.insert(command.begin(), {"-c", config});
  Program running(*program, command);
  std::string output;
  running.output().read(output, largest_output);
  if (const auto complaint = running.finish())
    throw Error(Fault::unavailable,
                fmt::format("`{} {}` failed: {}", name, fmt::join(command, " "), *complaint));
  return std::string(ascii::trim(output));
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> words;
  boost::split(words, text, [&](char c) { return separators.find(c) != std::string_view::npos; });
  std::erase(words, "");
  return words;
}

std::optional<Account> Account::find(const std::string& name_or_number) {
  uid_t number = 0;
  const char* end = name_or_number.data() + name_or_number.size();
  const auto parsed = std::from_chars(name_or_number.data(), end, number);
  const bool numeric = parsed.ec == std::errc() && parsed.ptr == end;
  const passwd* entry = numeric ? getpwuid(number) : getpwnam(name_or_number.c_str());
  if (entry == nullptr) return numeric ? std::optional(Account{name_or_number, number}) : std::nullopt;

  int count = 1024;
  Account account{entry->pw_name, entry->pw_uid, std::vector<gid_t>(count)};
  getgrouplist(account.name.c_str(), entry->pw_gid, account.groups.data(), &count);
  account.groups.resize(std::min<std::size_t>(count, account.groups.size()));
  return account;
}

std::optional<std::filesystem::path> Account::obstacle(const std::filesystem::path& target, int access,
                                                       const std::filesystem::path& start) const {
  const auto whole = std::filesystem::weakly_canonical(target);
  auto place = std::filesystem::weakly_canonical(start);
  for (const auto& step : whole.lexically_relative(place)) {
    place /= step;
    struct stat status{};
    if (uid == 0 || stat(place.c_str(), &status) != 0) break;
    const bool in_group = std::ranges::any_of(
        groups, [&](gid_t group) { return group == status.st_gid || access_list_admits(place, group); });
    const mode_t granted = status.st_mode >> (status.st_uid == uid ? 6 : in_group ? 3 : 0);
    if ((granted & static_cast<mode_t>(place == whole ? access : X_OK)) == 0) return place;
  }
  return std::nullopt;
}

}  // namespace junkd::doctor
