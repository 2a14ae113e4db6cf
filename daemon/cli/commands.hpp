#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "daemon/mailboxes/files/mail_source.hpp"
#include "daemon/mailboxes/stores/mail_store.hpp"
#include "daemon/settings/settings.hpp"

// The commands, apart from their syntax, which is in main.cpp. Each returns its exit code or throws Error.
namespace junkd::cli {

// Whatever the command line said. Each command reads its own part.
struct Arguments {
  SettingsSource settings;
  bool json = false;
  std::optional<std::string> user;
  std::vector<std::string> paths;
  std::string file;

  std::vector<std::string> ham;
  std::vector<std::string> spam;
  std::string index;
  std::vector<std::string> mailboxes;
  RemoteOptions remote;
  bool again = false;
  bool unwrap = false;

  std::string lesson;                     // spam, ham or forget
  std::optional<std::string> rescued_to;  // in place of the lesson
  bool attached = false;

  bool scores = false;
  std::string feedback = "all";
  std::size_t warmup = 0;
  std::optional<double> prior;
  double cost = 9;

  std::optional<std::int64_t> batch;
  std::string since;
  std::string until;
  bool site = false;
  bool from_mailboxes = false;
  bool dry_run = false;
  std::size_t limit = 20;
};

// The mail that --index or PATH names.
FoundMail named_mail(const Arguments& arguments);

// Throws Error unless a daemon listens or the state folder is there. Opening it as a writer would make it.
void require_state(const Settings& settings);

// Writes to standard error, as one line.
void warn(std::string_view text);

int serve(const Arguments& arguments);
int train(const Arguments& arguments);
int train_from_mailboxes(const Arguments& arguments);
int learn(const Arguments& arguments);
int classify(const Arguments& arguments);
int explain(const Arguments& arguments);
int eval(const Arguments& arguments);
int status(const Arguments& arguments);
int health(const Arguments& arguments);
int lessons(const Arguments& arguments);
int undo(const Arguments& arguments);
int backup(const Arguments& arguments);
int restore(const Arguments& arguments);
int check(const Arguments& arguments);

}  // namespace junkd::cli
