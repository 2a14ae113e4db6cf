#include "daemon/settings/values.hpp"

#include <fmt/format.h>

#include <boost/json/serialize.hpp>
#include <charconv>

#include "core/ascii.hpp"
#include "core/error.hpp"
#include "core/evaluation/metrics.hpp"

namespace junkd {
namespace {

template <typename Number>
std::optional<Number> number_in(std::string_view text) {
  Number number{};
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  return failure == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

struct Reader {
  const SettingKey& key;
  const WrittenValue& value;

  [[nodiscard]] Error must_be(std::string_view wanted) const {
    return {Fault::config, fmt::format("{} must be {}", key.name, wanted)};
  }
  [[nodiscard]] std::string text() const {
    if (value.is_list) throw must_be("a single value, not a list");
    return value.texts.front();
  }
  [[nodiscard]] std::string word() const { return ascii::lower(ascii::trim(text())); }
  [[nodiscard]] bool is_off() const {
    return word().empty() || word() == "off" || word() == "auto" || word() == "false";
  }
  void check(std::string& written) const {
    const std::string_view wanted = key.check == nullptr ? "" : key.check(written);
    if (!wanted.empty()) throw must_be(wanted);
  }

  void operator()(std::string& setting) const { check(setting = text()); }
  void operator()(std::filesystem::path& setting) const {
    if (text().empty()) throw must_be("a path");
    setting = value.relative_to / text();
  }
  void operator()(std::optional<Address>& setting) const {
    setting = is_off() ? std::nullopt : std::optional(Address::parse(ascii::trim(text())));
  }
  void operator()(double& setting) const {
    setting = number_in<double>(word()).value_or(0);
    if (!is_open_probability(setting)) throw must_be("a probability above 0 and below 1, such as 0.9");
  }
  void operator()(std::optional<double>& setting) const {
    setting.reset();
    if (!is_off()) (*this)(setting.emplace());
  }
  void operator()(std::size_t& setting) const {
    const auto number = number_in<std::size_t>(word());
    if (!number || *number < key.least || *number > key.most) {
      throw must_be(fmt::format("a whole number from {} to {}", key.least, key.most));
    }
    setting = *number;
  }
  void operator()(bool& setting) const {
    const std::string answer = word();
    setting = answer == "true" || answer == "yes" || answer == "1";
    if (!setting && answer != "false" && answer != "no" && answer != "0") throw must_be("true or false");
  }
  void operator()(std::vector<std::string>& setting) const {
    setting = value.is_list ? value.texts : std::vector<std::string>{};
    for (std::string_view rest = value.is_list ? std::string_view() : value.texts.front(); !rest.empty();) {
      const std::size_t comma = std::min(rest.find(','), rest.size());
      setting.emplace_back(ascii::trim(rest.substr(0, comma)));
      rest.remove_prefix(std::min(comma + 1, rest.size()));
    }
    for (std::string& element : setting) check(element);
  }
};

struct Writer {
  // A JSON string is a TOML string too.
  std::string operator()(const std::string& text) const {
    return boost::json::serialize(boost::json::string_view(text));
  }
  std::string operator()(const std::filesystem::path& path) const { return (*this)(path.native()); }
  std::string operator()(const Address& address) const { return (*this)(address.text()); }
  std::string operator()(const std::vector<std::string>& list) const {
    std::string text;
    for (const std::string& element : list) text += (text.empty() ? "" : ", ") + (*this)(element);
    return "[" + text + "]";
  }
  template <typename T>
  std::string operator()(const std::optional<T>& value) const {
    return value ? (*this)(*value) : "\"off\"";
  }
  std::string operator()(const auto& number) const { return fmt::to_string(number); }
};

}  // namespace

void assign(const SettingKey& key, const WrittenValue& value, Settings& settings) {
  std::visit([&](auto member) { Reader{key, value}(settings.*member); }, key.member);
}

std::string value_text(const SettingKey& key, const Settings& settings) {
  if (key.name == "prior" && !settings.prior) return "\"auto\"";
  if (key.name == "cluster" && !settings.cluster.empty()) return "\"postgresql://(hidden)\"";
  return std::visit([&](auto member) { return Writer{}(settings.*member); }, key.member);
}

}  // namespace junkd
