#include <fmt/core.h>

#include "daemon/cli/commands.hpp"
#include "daemon/doors/control/client.hpp"
#include "daemon/doors/control/daemon_link.hpp"
#include "storage/as_owner.hpp"
#include "storage/backup.hpp"

namespace junkd::cli {

int backup(const Arguments& arguments) {
  const std::size_t lessons =
      write_backup(StateFolder(load_settings(arguments.settings).state), arguments.file);
  fmt::print("Saved {} lessons in {}.\n", lessons, arguments.file);
  return EX_OK;
}

int restore(const Arguments& arguments) {
  const Settings settings = load_settings(arguments.settings);
  const StateFolder state(settings.state);
  const std::size_t lessons = stage_restore(state, arguments.file);
  if (DaemonLink(settings.control_socket).connect()) {
    Client(settings, std::nullopt).restore();
  } else {
    const AsOwner as_owner(settings.state);
    // Not through a Service, which would have to open the database that is being replaced.
    const File lock = state.lock(false, std::chrono::minutes(1));
    finish_restore(state);
  }
  fmt::print("Restored {} lessons.\n", lessons);
  if (std::filesystem::exists(state.replaced_database())) {
    fmt::print("The database that was there is kept as {}.\n", state.replaced_database().native());
  }
  return EX_OK;
}

int check(const Arguments& arguments) {
  const Settings settings = load_settings(arguments.settings);
  require_state(settings);
  // As a writer, so that no other command changes the database between the two readings that are compared.
  const CheckReport report = Client(settings, Service::Role::writer).check();
  fmt::print("The database is sound: its counts of {} features equal the sum of its {} lessons.\n",
             report.features, report.lessons);
  return EX_OK;
}

}  // namespace junkd::cli
