#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/settings/address.hpp"

namespace junkd {

// Every setting with its default. A member's name is its key in the file, and in capitals after JUNKD_ its
// environment variable. config/junkd.toml describes each.
struct Settings {
  std::filesystem::path state = "/var/lib/junkd";
  std::filesystem::path control_socket;  // load_settings() fills in STATE/control.sock

  std::optional<Address> milter = Address{Address::Kind::inet, "127.0.0.1", 8895};
  std::optional<Address> spamd;
  std::optional<Address> http;
  std::string socket_group;  // of the unix sockets above; empty leaves the daemon's own
  std::string socket_mode = "0660";
  std::string cluster;  // a libpq URI, which may hold a password: never log it

  double threshold = 0.9;
  double unsure_threshold = 0.2;
  std::optional<double> quarantine_threshold;
  std::optional<double> reject_threshold;
  std::optional<double> prior;        // fixed; otherwise it follows the traffic
  std::size_t min_lessons = 100;      // of good mail, before anything is tagged
  std::size_t min_spam_lessons = 10;  // load_settings() makes it min_lessons if only that is given

  std::string flag_header = "X-Spam-Flag";
  std::string verdict_header = "X-Junkd";
  std::string status_header = "X-Spam-Status";  // written by the spamd door
  std::string level_header = "X-Spam-Level";    // likewise
  std::string subject_tag;
  bool scan_authenticated = false;

  std::vector<std::string> admin_accounts;             // besides root and the daemon's own
  std::vector<std::string> mail_accounts = {"vmail"};  // may teach in any user's name
  // May scan anybody's mail as the site's traffic. These are OpenSMTPD's.
  std::vector<std::string> scan_accounts = {"opensmtpd", "_smtpd", "smtpd"};
  std::vector<std::string> trusted_users;  // teach the whole site
  std::vector<std::string> alias_files;
  std::vector<std::string> follow_maildirs;  // glob patterns
  std::vector<std::string> kept_folders;     // names of folders that are no bins, or "*"
  std::vector<std::string> spamd_tell_from;  // IP addresses, CIDR networks, or "local" for a unix socket
  std::vector<std::string> http_hosts;       // accepted in Host:, besides IP addresses and localhost

  std::size_t max_lessons = 100'000;
  std::size_t max_model_mb = 200;
  std::size_t max_connections = 10'000;
  std::size_t max_buffer_mb = 256;  // for the messages in flight on all connections
  std::size_t idle_seconds = 7210;  // between messages
  std::size_t stall_seconds = 300;  // inside a message or request
  std::size_t drain_seconds = 20;   // for the messages in flight at shutdown
  std::size_t history_messages = 2000;
  std::size_t threads = 0;  // 0 means one for each core

  std::string log_level = "info";
  std::string log_format = "text";
};

// Where settings come from, strongest first: flags, JUNKD_* variables, the file.
struct SettingsSource {
  std::map<std::string, std::string> flags;   // by key
  std::optional<std::filesystem::path> file;  // else $JUNKD_CONFIG, else /etc/junkd/junkd.toml if it exists
};

// Throws Error naming the file and line, variable or flag, and the cure.
Settings load_settings(const SettingsSource& source);

// The settings as TOML, without the cluster's credentials.
std::string describe(const Settings& settings);

// Reads what describe() wrote.
Settings settings_from_description(std::string_view description);

// Sets what only a restart can change back to its value in `running`, and returns the keys that differed.
std::vector<std::string> keep_startup_settings(Settings& reloaded, const Settings& running);

// JUNKD_* variables that are no setting. They are not errors, because orchestrators make some of their own.
std::vector<std::string> unknown_variables();

}  // namespace junkd
