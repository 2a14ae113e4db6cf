#include "daemon/settings/settings.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "core/ascii.hpp"
#include "core/file.hpp"
#include "daemon/settings/values.hpp"

namespace junkd {
namespace {

constexpr const char* default_file = "/etc/junkd/junkd.toml";
constexpr std::string_view variable_prefix = "JUNKD_";
constexpr std::size_t largest_file = 1U << 20U;

const SettingKey* find_key(std::string_view written) {
  std::string name = ascii::lower(written);
  std::ranges::replace(name, '-', '_');
  const auto found = std::ranges::find(setting_keys(), name, &SettingKey::name);
  return found == setting_keys().end() ? nullptr : &*found;
}

std::string_view most_similar_key(std::string_view written) {
  const std::string name = ascii::lower(written);
  const auto similarity = [&](const SettingKey& key) {
    double shared_pairs = 0;
    for (std::size_t i = 0; i + 1 < name.size(); ++i) {
      if (key.name.find(name.substr(i, 2)) != std::string_view::npos) ++shared_pairs;
    }
    return shared_pairs / static_cast<double>(name.size() + key.name.size());
  };
  constexpr double worth_suggesting = 0.2;
  const SettingKey& best = *std::ranges::max_element(setting_keys(), {}, similarity);
  return similarity(best) >= worth_suggesting ? best.name : "";
}

// The JUNKD_* variables, by the rest of their names.
std::map<std::string, std::string> own_variables() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view text = *entry;
    if (!text.starts_with(variable_prefix)) continue;
    text.remove_prefix(variable_prefix.size());
    const std::size_t equals = text.find('=');
    // An empty variable counts as unset, which is what compose files mean by it.
    if (equals != std::string_view::npos && equals + 1 < text.size())
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

std::string scalar_text(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_integer()) return fmt::to_string(number->get());
  if (const auto* number = node.as_floating_point()) return fmt::to_string(number->get());
  if (const auto* flag = node.as_boolean()) return fmt::to_string(flag->get());
  throw Error(Fault::config, "a value must be text in quotes, a number, true or false, or a list of texts");
}

// Gathers settings and remembers where each came from.
class Loader {
 public:
  void read_toml(std::string_view text, const std::filesystem::path& file) {
    const auto place = [&](const toml::source_region& region) {
      return fmt::format("{}:{}", file.native(), region.begin.line);
    };
    toml::table table;
    try {
      table = toml::parse(text);
    } catch (const toml::parse_error& error) {
      throw Error(
          Fault::config,
          fmt::format("{}: {}; the file must be UTF-8, with lines like: milter = \"inet:127.0.0.1:8895\"",
                      place(error.source()), error.description()));
    }
    for (const auto& [name, node] : table) {
      const std::string origin = place(name.source());
      if (node.is_table())
        fail(origin, fmt::format("[{}] is a section, and settings have none: remove this line", name.str()));
      const SettingKey& key = known_key(name.str(), origin);
      if (origins_.contains(key.name))
        fail(origin, fmt::format("{} is also set at {}: keep one", key.name, origins_[key.name]));
      set(key, origin, [&, &written = node] {
        WrittenValue value{.is_list = written.is_array(), .relative_to = file.parent_path()};
        if (value.is_list) {
          for (const toml::node& element : *written.as_array()) value.texts.push_back(scalar_text(element));
        } else {
          value.texts = {scalar_text(written)};
        }
        return value;
      });
    }
  }

  void read_text(const SettingKey& key, const std::string& text, const std::string& origin) {
    set(key, origin, [&] { return WrittenValue{.texts = {text}}; });
  }

  static const SettingKey& known_key(std::string_view name, const std::string& origin) {
    if (const SettingKey* key = find_key(name)) return *key;
    const std::string_view similar = most_similar_key(name);
    fail(origin, fmt::format("unknown setting '{}': {}", name,
                             similar.empty() ? "remove it; 'junkd settings' lists them all"
                                             : fmt::format("did you mean {}?", similar)));
  }

  Settings finish() && {
    Settings& s = settings_;
    if (s.control_socket.empty()) s.control_socket = s.state / "control.sock";
    if (!origins_.contains("unsure_threshold"))
      s.unsure_threshold = std::min(s.unsure_threshold, s.threshold);
    if (origins_.contains("min_lessons") && !origins_.contains("min_spam_lessons"))
      s.min_spam_lessons = s.min_lessons;
    require(s.unsure_threshold <= s.threshold, "unsure_threshold", "at most threshold");
    require(s.quarantine_threshold.value_or(1) >= s.threshold, "quarantine_threshold", "at least threshold");
    require(s.reject_threshold.value_or(1) >= s.quarantine_threshold.value_or(s.threshold),
            "reject_threshold", "at least threshold and quarantine_threshold");
    // Expiry spares what readiness needs, which must leave room for new lessons.
    require(s.max_lessons >= 4 * s.min_lessons,
            origins_.contains("max_lessons") ? "max_lessons" : "min_lessons",
            "such that max_lessons is at least 4 times min_lessons");
    require(s.max_lessons >= 4 * s.min_spam_lessons,
            origins_.contains("max_lessons") ? "max_lessons" : "min_spam_lessons",
            "such that max_lessons is at least 4 times min_spam_lessons");
    std::map<std::string, std::string_view> keys_by_header;
    for (const auto& [name, header] : {std::pair{"flag_header", &s.flag_header},
                                       {"verdict_header", &s.verdict_header},
                                       {"status_header", &s.status_header},
                                       {"level_header", &s.level_header}}) {
      const auto [earlier, is_new] = keys_by_header.emplace(ascii::lower(*header), name);
      require(is_new, origins_.contains(name) ? name : earlier->second,
              "different from the other headers' names");
    }
    return std::move(settings_);
  }

 private:
  [[noreturn]] static void fail(const std::string& origin, std::string_view problem) {
    throw Error(Fault::config, ascii::printable(fmt::format("{}: {}", origin, problem)));
  }

  void set(const SettingKey& key, const std::string& origin, const auto& written_value) {
    try {
      assign(key, written_value(), settings_);
    } catch (const Error& error) {
      fail(origin, error.what());
    }
    origins_[key.name] = origin;
  }

  void require(bool holds, std::string_view key, std::string_view wanted) {
    if (!holds)
      fail(origins_.contains(key) ? origins_[key] : "settings", fmt::format("{} must be {}", key, wanted));
  }

  Settings settings_;
  std::map<std::string_view, std::string> origins_;
};

std::string read_settings_file(const std::filesystem::path& file) {
  try {
    return read_text_file(file, largest_file);
  } catch (const Error& error) {
    throw Error(Fault::config, error.what());
  }
}

}  // namespace

Settings load_settings(const SettingsSource& source) {
  const auto variables = own_variables();
  std::optional<std::filesystem::path> file = source.file;
  if (!file && variables.contains("CONFIG")) file = variables.at("CONFIG");
  if (!file && ::access(default_file, F_OK) == 0) file = default_file;

  Loader loader;
  if (file) loader.read_toml(read_settings_file(*file), *file);
  for (const auto& [name, text] : variables) {
    if (const SettingKey* key = find_key(name))
      loader.read_text(*key, text, std::string(variable_prefix) + name);
  }
  for (const auto& [name, text] : source.flags)
    loader.read_text(Loader::known_key(name, "--" + name), text, "--" + name);
  return std::move(loader).finish();
}

std::string describe(const Settings& settings) {
  std::string text;
  for (const SettingKey& key : setting_keys())
    text += fmt::format("{} = {}\n", key.name, value_text(key, settings));
  return text;
}

Settings settings_from_description(std::string_view description) {
  Loader loader;
  loader.read_toml(description, "the daemon's settings");
  return std::move(loader).finish();
}

std::vector<std::string> keep_startup_settings(Settings& reloaded, const Settings& running) {
  std::vector<std::string> kept;
  for (const SettingKey& key : setting_keys()) {
    if (key.change != SettingKey::Change::on_restart) continue;
    std::visit(
        [&](auto member) {
          if (std::exchange(reloaded.*member, running.*member) != running.*member)
            kept.emplace_back(key.name);
        },
        key.member);
  }
  return kept;
}

std::vector<std::string> unknown_variables() {
  std::vector<std::string> unknown;
  for (const auto& [name, text] : own_variables()) {
    if (name != "CONFIG" && find_key(name) == nullptr) unknown.push_back(std::string(variable_prefix) + name);
  }
  return unknown;
}

}  // namespace junkd
