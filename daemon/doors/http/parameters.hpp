#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "daemon/doors/http/site.hpp"

// Typed values from a request's query. Each throws Error (usage) naming the parameter and what it must be.
namespace junkd::http {

// Refuses what is not in `known`, and empty values: a slip in `user` must not reach the whole site.
void require_known_parameters(const Request& request, std::span<const std::string_view> known);

std::optional<std::int64_t> whole_number(const Request& request, std::string_view name);

// Strictly between 0 and 1.
std::optional<double> probability(const Request& request, std::string_view name);

std::optional<std::string> one_of(const Request& request, std::string_view name,
                                  std::initializer_list<std::string_view> choices);

}  // namespace junkd::http
