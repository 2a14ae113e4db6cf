#include "daemon/doors/http/parameters.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "core/ascii.hpp"
#include "core/error.hpp"

namespace junkd::http {
namespace {

[[noreturn]] void refuse(std::string_view name, std::string_view text, std::string_view wanted) {
  throw Error(Fault::usage, fmt::format("{} must be {}, not '{}'", name, wanted, text));
}

template <typename Number>
std::optional<Number> number(const Request& request, std::string_view name, std::string_view wanted,
                             bool (*in_range)(Number)) {
  const auto text = request.parameter(name);
  if (!text) return std::nullopt;
  Number value{};
  const char* end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, value);
  if (error != std::errc() || stop != end || !in_range(value)) refuse(name, *text, wanted);
  return value;
}

}  // namespace

void require_known_parameters(const Request& request, std::span<const std::string_view> known) {
  for (const auto& [name, value] : request.query) {
    if (std::ranges::count(known, name) == 0) {
      const std::string takes = known.empty() ? "none" : fmt::to_string(fmt::join(known, ", "));
      throw Error(Fault::usage,
                  fmt::format("unknown parameter '{}'; {} takes {}", name, request.path, takes));
    }
    if (ascii::trim(value).empty())
      throw Error(Fault::usage, fmt::format("{} is empty; give a value or leave it out", name));
  }
}

std::optional<std::int64_t> whole_number(const Request& request, std::string_view name) {
  return number<std::int64_t>(request, name, "a whole number", [](std::int64_t n) { return n >= 0; });
}

std::optional<double> probability(const Request& request, std::string_view name) {
  return number<double>(request, name, "between 0 and 1", [](double p) { return p > 0 && p < 1; });
}

std::optional<std::string> one_of(const Request& request, std::string_view name,
                                  std::initializer_list<std::string_view> choices) {
  auto text = request.parameter(name);
  if (text && std::ranges::count(choices, *text) == 0) {
    refuse(name, *text, fmt::format("one of {}", fmt::join(choices, ", ")));
  }
  return text;
}

}  // namespace junkd::http
