#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the doctor asks of the machine that it runs on.
namespace junkd::doctor {

// Runs a program from PATH or an sbin folder, without a shell, and returns its trimmed standard output.
// A `config` that is not empty is passed with -c. None if it is not installed. Throws Error if it fails.
std::optional<std::string> output_of(const std::string& name, const std::string& config,
                                     std::vector<std::string> command);

std::vector<std::string> split(std::string_view text, std::string_view separators = " \t\r\n,");

struct Account {
  std::string name;
  uid_t uid = 0;
  std::vector<gid_t> groups;

  static std::optional<Account> find(const std::string& name_or_number);

  // The folder below `start` that this account may not enter on its way to `target`, or else `target` if its
  // mode denies `access` (R_OK, W_OK or X_OK).
  [[nodiscard]] std::optional<std::filesystem::path> obstacle(const std::filesystem::path& target, int access,
                                                              const std::filesystem::path& start = "/") const;
};

}  // namespace junkd::doctor
