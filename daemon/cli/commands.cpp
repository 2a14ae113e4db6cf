#include "daemon/cli/commands.hpp"

#include <cstdio>

#include "core/ascii.hpp"
#include "daemon/doors/control/daemon_link.hpp"
#include "storage/state_folder.hpp"

namespace junkd::cli {

FoundMail named_mail(const Arguments& arguments) {
  std::vector<MailPath> paths =
      arguments.index.empty() ? std::vector<MailPath>{} : read_index(arguments.index);
  for (const std::string& path : arguments.paths) paths.push_back({path});
  if (paths.empty())
    throw Error(Fault::usage, "name the mail, with --ham PATH... --spam PATH... or with --index FILE");
  return find_mail(paths);
}

void require_state(const Settings& settings) {
  if (!DaemonLink(settings.control_socket).connect()) StateFolder(settings.state).require();
}

void warn(std::string_view text) { std::fprintf(stderr, "junkd: %s\n", ascii::printable(text).c_str()); }

}  // namespace junkd::cli
