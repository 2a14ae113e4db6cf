#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "daemon/settings/keys.hpp"

namespace junkd {

// A value as it was written, whether in the file, a variable or a flag.
struct WrittenValue {
  std::vector<std::string> texts;  // one, unless it is a list
  bool is_list = false;
  std::filesystem::path relative_to;  // for paths
};

// Throws Error saying what the value must be.
void assign(const SettingKey& key, const WrittenValue& value, Settings& settings);

// In TOML, such that assign() reads it back.
std::string value_text(const SettingKey& key, const Settings& settings);

}  // namespace junkd
