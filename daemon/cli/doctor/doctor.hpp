#pragma once

#include <string>

#include "daemon/settings/settings.hpp"

namespace junkd {

// Where the mail servers keep their configuration. Empty means the server's own default.
struct DoctorOptions {
  std::string postfix_config;  // a folder; Postfix itself also honours $MAIL_CONFIG
  std::string dovecot_config;  // a file
};

// Checks the daemon, its model, Postfix and Dovecot, changing nothing, and prints each mistake with its cure.
// Returns the exit code: 0, or EX_CONFIG if there is a mistake.
int run_doctor(const Settings& settings, const DoctorOptions& options = {});

}  // namespace junkd
