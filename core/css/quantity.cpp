#include "core/css/quantity.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "core/css/syntax.hpp"

namespace junkd::css {
namespace {

constexpr int deepest_brackets = 8;
constexpr float largest = 1e9F;

struct Unit {
  std::string_view name;
  Quantity size;
};
constexpr auto units = std::to_array<Unit>({{"", {1}},
                                            {"px", {1, 0, 0, true}},
                                            {"%", {0, 0, 1, true}},
                                            {"pt", {4.0F / 3, 0, 0, true}},
                                            {"em", {0, 1, 0, true}},
                                            {"rem", {16, 0, 0, true}},
                                            {"in", {96, 0, 0, true}},
                                            {"cm", {37.8F, 0, 0, true}},
                                            {"mm", {3.78F, 0, 0, true}},
                                            {"pc", {16, 0, 0, true}},
                                            {"ex", {0, 0.5F, 0, true}},
                                            {"ch", {0, 0.5F, 0, true}},
                                            {"vw", {6, 0, 0, true}},
                                            {"vh", {6, 0, 0, true}},
                                            {"deg", {1}}});

std::optional<Quantity> times(Quantity quantity, float factor) {
  for (float* part : {&quantity.number, &quantity.ems, &quantity.percent}) {
    if (*part *= factor; !(std::abs(*part) < largest)) return std::nullopt;
  }
  return quantity;
}

std::optional<Quantity> plain_quantity(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  float number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end[-1] == '.') return std::nullopt;
  for (const Unit& unit : units) {
    if (ascii::equal_ignoring_case({end, text.end()}, unit.name)) return times(unit.size, number);
  }
  return std::nullopt;
}

std::optional<Quantity> quantity_at(std::string_view component, int depth);

std::optional<Quantity> take_factor(std::string_view& sum, int depth) {
  static constexpr CharacterSet ends_factor([](char c) { return is_space(c) || c == '*' || c == '/'; });
  take_while(sum, is_space);
  const auto factor = quantity_at(take_balanced(sum, ends_factor), depth);
  take_while(sum, is_space);
  return factor;
}

std::optional<Quantity> take_product(std::string_view& sum, int depth) {
  auto product = take_factor(sum, depth);
  while (product && (sum.starts_with('*') || sum.starts_with('/'))) {
    const bool divides = sum.starts_with('/');
    sum.remove_prefix(1);
    auto factor = take_factor(sum, depth);
    if (factor && factor->has_unit && !divides) std::swap(product, factor);
    if (!factor || factor->has_unit || (divides && factor->number == 0)) return std::nullopt;
    product = times(*product, divides ? 1 / factor->number : factor->number);
  }
  return product;
}

std::optional<Quantity> sum_of(std::string_view sum, int depth) {
  auto total = take_product(sum, depth);
  while (total && !sum.empty()) {
    if (sum.size() < 2 || (sum[0] != '+' && sum[0] != '-') || !is_space(sum[1])) return std::nullopt;
    const float sign = sum[0] == '+' ? 1 : -1;
    sum.remove_prefix(1);
    const auto term = take_product(sum, depth);
    if (!term || term->has_unit != total->has_unit) return std::nullopt;
    total->number += sign * term->number;
    total->ems += sign * term->ems;
    total->percent += sign * term->percent;
  }
  return total;
}

std::optional<Quantity> quantity_at(std::string_view component, int depth) {
  if (!component.ends_with(')')) return plain_quantity(component);
  const Call call = call_in(component);
  const bool is_sum = ascii::equal_ignoring_case(call.name, "calc") || (depth > 0 && call.name.empty());
  return is_sum && depth < deepest_brackets ? sum_of(call.arguments, depth + 1) : std::nullopt;
}

}  // namespace

std::optional<Quantity> quantity_of(std::string_view component) { return quantity_at(component, 0); }

}  // namespace junkd::css
