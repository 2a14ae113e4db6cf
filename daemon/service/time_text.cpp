#include "daemon/service/time_text.hpp"

#include <fmt/chrono.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <ctime>
#include <optional>

#include "core/ascii.hpp"
#include "core/error.hpp"

namespace junkd {
namespace {

std::optional<std::chrono::seconds> parse_age(std::string_view text) {
  constexpr std::string_view units = "smhdw";
  constexpr std::array<std::int64_t, 5> seconds_per_unit = {1, 60, 3600, 86'400, 604'800};
  constexpr std::uint32_t largest = 1'000'000;
  std::uint32_t count = 0;
  const auto [unit, failure] = std::from_chars(text.begin(), text.end(), count);
  if (failure != std::errc{} || unit + 1 != text.end() || count > largest) return std::nullopt;
  const std::size_t index = units.find(ascii::lower(*unit));
  if (index == std::string_view::npos) return std::nullopt;
  return std::chrono::seconds(count * seconds_per_unit[index]);
}

}  // namespace

std::string time_text(Time time) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
}

Time parse_time(std::string_view text, Time now) {
  if (const auto age = parse_age(text)) return now - *age;

  std::string date(text);
  std::ranges::replace(date, ' ', 'T');
  for (const std::string_view format : {"%FT%T%z", "%FT%R%z", "%FT%T", "%FT%R", "%F"}) {
    std::tm parts{.tm_isdst = -1};
    const char* end = strptime(date.c_str(), format.data(), &parts);
    if (end == nullptr || *end != '\0') continue;
    // strptime() takes the 31st of February, and the year 27.
    const std::chrono::year_month_day day =
        std::chrono::year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
    if (!day.ok() || day.year() < std::chrono::year(1970)) break;
    const long offset = parts.tm_gmtoff;
    return Time(std::chrono::seconds(format.ends_with('z') ? timegm(&parts) - offset : std::mktime(&parts)));
  }
  throw Error(Fault::usage,
              fmt::format("'{}' is not a time: write an age such as 30m, 12h or 7d, or a date such as "
                          "2027-01-31 or 2027-01-31T14:00",
                          ascii::printable(text)));
}

}  // namespace junkd
