#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <variant>

#include "daemon/settings/settings.hpp"

namespace junkd {

// What there is to know about one setting, apart from its default.
struct SettingKey {
  using Member =
      std::variant<std::filesystem::path Settings::*, std::optional<Address> Settings::*,
                   std::string Settings::*, double Settings::*, std::optional<double> Settings::*,
                   std::size_t Settings::*, bool Settings::*, std::vector<std::string> Settings::*>;
  enum class Change : std::uint8_t { on_reload, on_restart };

  std::string_view name;
  Member member;
  Change change = Change::on_reload;
  // For text and each element of a list: may tidy it, and returns what it must be if it is not that.
  std::string_view (*check)(std::string& text) = nullptr;
  // For whole numbers. Every fraction is a probability.
  std::size_t least = 1;
  std::size_t most = std::numeric_limits<std::int32_t>::max();
};

std::span<const SettingKey> setting_keys();

}  // namespace junkd
