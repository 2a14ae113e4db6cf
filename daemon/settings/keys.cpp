#include "daemon/settings/keys.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "core/ascii.hpp"

namespace junkd {
namespace {

std::string_view unless(bool fine, std::string_view wanted) { return fine ? "" : wanted; }

bool is_one_of(std::string& text, std::initializer_list<std::string_view> choices) {
  text = ascii::lower(text);
  return std::ranges::find(choices, text) != choices.end();
}

std::string_view header_name(std::string& text) {
  constexpr std::size_t longest = 76;
  const bool visible = std::ranges::all_of(text, [](char c) { return c > ' ' && c < '\x7F' && c != ':'; });
  // junkd removes every incoming header of this name, which must never hit one that mail needs.
  return unless(
      visible && text.size() <= longest && ascii::starts_with_ignoring_case(text, "X-") && text.size() > 2,
      "a header name that starts with X-, such as \"X-Junkd\", without a colon or space");
}

std::string_view one_line(std::string& text) {
  constexpr std::size_t longest = 100;
  return unless(text == ascii::printable(text) && text.size() <= longest, "one line of at most 100 bytes");
}

std::string_view octal_mode(std::string& text) {
  const bool octal = text.find_first_not_of("01234567") == std::string::npos;
  return unless(octal && (text.size() == 3 || (text.size() == 4 && text[0] == '0')),
                "an octal mode such as \"0660\"");
}

std::string_view postgresql_uri(std::string& text) {
  return unless(text.empty() || text.starts_with("postgresql://") || text.starts_with("postgres://"),
                "a URI such as \"postgresql://junkd@db.example.org/junkd\"");
}

std::string_view not_empty(std::string& text) {
  return unless(!text.empty(), "a list without empty entries");
}

std::string_view network(std::string& text) {
  return unless(is_one_of(text, {"local"}) || is_network(text),
                R"(a list of IP addresses, networks such as "192.0.2.0/24", or "local")");
}

std::string_view log_level(std::string& text) {
  if (is_one_of(text, {"warn"})) text = "warning";
  return unless(is_one_of(text, {"debug", "info", "warning", "error"}),
                R"("debug", "info", "warning" or "error")");
}

std::string_view log_format(std::string& text) {
  return unless(is_one_of(text, {"text", "json"}), R"("text" or "json")");
}

constexpr auto on_reload = SettingKey::Change::on_reload;
constexpr auto on_restart = SettingKey::Change::on_restart;

constexpr auto keys = std::to_array<SettingKey>({
    {"state", &Settings::state, on_restart},
    {"control_socket", &Settings::control_socket, on_restart},
    {"milter", &Settings::milter, on_restart},
    {"spamd", &Settings::spamd, on_restart},
    {"http", &Settings::http, on_restart},
    {"socket_group", &Settings::socket_group, on_restart, one_line},
    {"socket_mode", &Settings::socket_mode, on_restart, octal_mode},
    {"cluster", &Settings::cluster, on_restart, postgresql_uri},
    {"threshold", &Settings::threshold},
    {"unsure_threshold", &Settings::unsure_threshold},
    {"quarantine_threshold", &Settings::quarantine_threshold},
    {"reject_threshold", &Settings::reject_threshold},
    {"prior", &Settings::prior},
    {"min_lessons", &Settings::min_lessons},
    {"min_spam_lessons", &Settings::min_spam_lessons},
    {"flag_header", &Settings::flag_header, on_reload, header_name},
    {"verdict_header", &Settings::verdict_header, on_reload, header_name},
    {"status_header", &Settings::status_header, on_reload, header_name},
    {"level_header", &Settings::level_header, on_reload, header_name},
    {"subject_tag", &Settings::subject_tag, on_reload, one_line},
    {"scan_authenticated", &Settings::scan_authenticated},
    {"admin_accounts", &Settings::admin_accounts, on_reload, not_empty},
    {"mail_accounts", &Settings::mail_accounts, on_reload, not_empty},
    {"scan_accounts", &Settings::scan_accounts, on_reload, not_empty},
    {"trusted_users", &Settings::trusted_users, on_reload, not_empty},
    {"alias_files", &Settings::alias_files, on_reload, not_empty},
    {"follow_maildirs", &Settings::follow_maildirs, on_reload, not_empty},
    {"kept_folders", &Settings::kept_folders, on_reload, not_empty},
    {"spamd_tell_from", &Settings::spamd_tell_from, on_reload, network},
    {"http_hosts", &Settings::http_hosts, on_reload, not_empty},
    {.name = "max_lessons", .member = &Settings::max_lessons, .least = 10},
    {"max_model_mb", &Settings::max_model_mb},
    {"max_connections", &Settings::max_connections, on_restart},
    {"max_buffer_mb", &Settings::max_buffer_mb, on_restart},
    {"idle_seconds", &Settings::idle_seconds, on_restart},
    {"stall_seconds", &Settings::stall_seconds, on_restart},
    {.name = "drain_seconds", .member = &Settings::drain_seconds, .change = on_restart, .least = 0},
    {.name = "history_messages",
     .member = &Settings::history_messages,
     .change = on_restart,
     .least = 0,
     .most = 100'000},
    {.name = "threads", .member = &Settings::threads, .change = on_restart, .least = 0, .most = 1024},
    {"log_level", &Settings::log_level, on_reload, log_level},
    {"log_format", &Settings::log_format, on_reload, log_format},
});

}  // namespace

std::span<const SettingKey> setting_keys() { return keys; }

}  // namespace junkd
