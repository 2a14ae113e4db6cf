#include <fmt/core.h>
#include <netdb.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/ascii.hpp"
#include "daemon/cli/doctor/checks.hpp"
#include "daemon/cli/doctor/machine.hpp"

namespace junkd::doctor {
namespace {

namespace fs = std::filesystem;

// An smtpd line of master.cf.
struct SmtpService {
  std::string name;  // as postconf spells it: "smtp/inet"
  bool chrooted = false;

  [[nodiscard]] bool takes_outside_mail() const {
    return name == "smtp/inet" || name == "25/inet" || name == "smtpd/pass" || name.ends_with(":smtp/inet") ||
           name.ends_with(":25/inet");
  }
};

class Postconf {
 public:
  explicit Postconf(std::string folder) : folder_(std::move(folder)) {}

  [[nodiscard]] std::optional<std::string> ask(std::vector<std::string> command) const {
    return output_of("postconf", folder_, std::move(command));
  }

  [[nodiscard]] std::string get(const std::string& parameter) const {
    return ask({"-xh", parameter}).value();
  }

  // master.cf's -o beats main.cf.
  [[nodiscard]] std::string get(const SmtpService& service, const std::string& parameter) const {
    const std::string start = fmt::format("{}/{} =", service.name, parameter);
    for (const std::string& line : split(ask({"-xP"}).value(), "\n")) {
      if (line.starts_with(start)) return std::string(ascii::trim(line.substr(start.size())));
    }
    return get(parameter);
  }

  // Those on port 25, or all if there are none.
  [[nodiscard]] std::vector<SmtpService> smtp_services() const {
    const bool chroot_by_default = get("compatibility_level") == "0";
    std::vector<SmtpService> services;
    for (const std::string& line : split(ask({"-M"}).value(), "\n")) {
      const auto fields = split(line, " \t");
      if (fields.size() < 8 || fields[7] != "smtpd") continue;
      services.push_back(
          {fields[0] + '/' + fields[1], fields[4] == "y" || (fields[4] == "-" && chroot_by_default)});
    }
    if (std::ranges::any_of(services, &SmtpService::takes_outside_mail)) {
      std::erase_if(services, [](const SmtpService& service) { return !service.takes_outside_mail(); });
    }
    return services;
  }

 private:
  std::string folder_;
};

struct Milter {
  std::string address;
  std::string default_action;  // its own, if it has one
};

// Each is ADDRESS or { ADDRESS, NAME=VALUE... }, with or without spaces around "=".
std::vector<Milter> parse_milters(std::string_view list) {
  std::vector<Milter> milters;
  const auto words = split(list, " \t\r\n,{}=");
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i].find(':') != std::string::npos) milters.push_back({words[i]});
    if (i > 0 && words[i - 1] == "default_action" && !milters.empty())
      milters.back().default_action = words[i];
  }
  return milters;
}

std::set<std::string> resolve(const std::string& host) {
  std::set<std::string> numbers;
  addrinfo* results = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, nullptr, &results) != 0) return numbers;
  for (const addrinfo* result = results; result != nullptr; result = result->ai_next) {
    std::array<char, NI_MAXHOST> number{};
    getnameinfo(result->ai_addr, result->ai_addrlen, number.data(), number.size(), nullptr, 0,
                NI_NUMERICHOST);
    numbers.insert(number.data());
  }
  freeaddrinfo(results);
  return numbers;
}

// Whether smtpd, running in the queue folder, ends up at `ours` when it connects to `spelling`.
bool leads_to(const Address& ours, const std::string& spelling, const fs::path& queue, bool chrooted) {
  if (ours.kind == Address::Kind::local) {
    if (!spelling.starts_with("unix:") && !spelling.starts_with("local:")) return false;
    const fs::path path = spelling.substr(spelling.find(':') + 1);
    return fs::weakly_canonical(queue / (chrooted ? path.relative_path() : path)) ==
           fs::weakly_canonical(ours.place);
  }
  // Postfix does not understand Sendmail's PORT@HOST.
  const std::string port = fmt::format(":{}", ours.port);
  if (!spelling.starts_with("inet:") || !spelling.ends_with(port) || spelling.size() <= 5 + port.size())
    return false;
  if (ours.place == "0.0.0.0" || ours.place == "::") return true;
  const auto theirs =
      resolve(std::string(ascii::trim(spelling.substr(5, spelling.size() - 5 - port.size()), "[]")));
  return std::ranges::any_of(resolve(ours.place),
                             [&](const std::string& number) { return theirs.contains(number); });
}

// How Postfix should spell `ours`. None if it lies outside the chroot.
std::optional<std::string> spelling_for(const Address& ours, const fs::path& queue, bool chrooted) {
  if (ours.kind == Address::Kind::inet || !chrooted) return ours.text();
  const fs::path inside = fs::weakly_canonical(ours.place).lexically_relative(fs::weakly_canonical(queue));
  if (*inside.begin() == "..") return std::nullopt;
  return "unix:" + inside.string();
}

void report_unreached(const Address& ours, const SmtpService& service, const std::string& list,
                      const fs::path& queue, Findings& findings) {
  const auto spelling = spelling_for(ours, queue, service.chrooted);
  const std::string cure =
      spelling ? fmt::format("add {} to smtpd_milters in main.cf, then run `postfix reload`", *spelling)
               : fmt::format(
                     "set milter = \"unix:{}/junkd/milter.sock\" for junkd and smtpd_milters = "
                     "unix:junkd/milter.sock for Postfix, or use an inet: address",
                     queue.string());
  const bool right_but_for_chroot = std::ranges::any_of(parse_milters(list), [&](const Milter& milter) {
    return leads_to(ours, milter.address, queue, false);
  });
  findings.mistake(
      right_but_for_chroot
          ? fmt::format("Postfix's {} runs in a chroot, so it looks for {} inside {}", service.name,
                        ours.place, queue.string())
          : fmt::format("Postfix's {} does not pass mail to junkd at {}: its smtpd_milters is \"{}\"",
                        service.name, ours.text(), list),
      cure);
}

void check_socket_access(const fs::path& socket, const std::string& postfix_owner, const fs::path& start,
                         Findings& findings) {
  const auto account = Account::find(postfix_owner);
  const auto obstacle = account ? account->obstacle(socket, W_OK, start) : std::nullopt;
  if (!obstacle) return;
  if (fs::is_directory(*obstacle)) {
    findings.mistake(
        fmt::format("{} may not enter {} to reach junkd's socket", postfix_owner, obstacle->string()),
        "chmod o+x " + obstacle->string());
  } else {
    findings.mistake(fmt::format("{} may not write to the socket {}", postfix_owner, socket.string()),
                     fmt::format("set socket_group = \"{}\" and socket_mode = \"0660\", and restart junkd",
                                 postfix_owner));
  }
}

void check_service(const Postconf& postconf, const SmtpService& service, const Address& ours,
                   Findings& findings) {
  const fs::path queue = postconf.get("queue_directory");
  const std::string list = postconf.get(service, "smtpd_milters");
  const auto milters = parse_milters(list);
  const auto junkd = std::ranges::find_if(
      milters, [&](const Milter& milter) { return leads_to(ours, milter.address, queue, service.chrooted); });
  if (junkd == milters.end()) {
    report_unreached(ours, service, list, queue, findings);
  } else {
    findings.ok(fmt::format("Postfix's {} names junkd as a milter", service.name));
  }

  if (ours.kind == Address::Kind::local && spelling_for(ours, queue, service.chrooted)) {
    check_socket_access(ours.place, postconf.get("mail_owner"), service.chrooted ? queue : "/", findings);
  }
  if (postconf.get(service, "receive_override_options").find("no_milters") != std::string::npos) {
    findings.mistake(fmt::format("Postfix's {} skips all milters", service.name),
                     "take no_milters out of receive_override_options");
  }
  if (!postconf.get(service, "smtpd_proxy_filter").empty()) {
    findings.mistake(
        fmt::format("Postfix's {} has smtpd_proxy_filter, which hides the mail from milters", service.name),
        "set smtpd_milters on the smtpd behind that filter instead");
  }

  const bool has_own_action = junkd != milters.end() && !junkd->default_action.empty();
  const std::string action =
      has_own_action ? junkd->default_action : postconf.get(service, "milter_default_action");
  if (!ascii::equal_ignoring_case(action, "accept")) {
    findings.mistake(
        fmt::format("while junkd is down, Postfix holds up all mail: its default action is {}", action),
        has_own_action ? "write default_action=accept in junkd's entry of smtpd_milters"
                       : "postconf -e milter_default_action=accept && postfix reload");
  }
}

// Those that decide whose mail an address gets.
std::string alias_tables(const Postconf& postconf) {
  const bool delivers_locally = !postconf.get("mydestination").empty();
  return postconf.get("virtual_alias_maps") + ' ' + (delivers_locally ? postconf.get("alias_maps") : "");
}

}  // namespace

void check_postfix(const Settings& settings, const std::string& config_folder, Findings& findings) {
  const Postconf postconf(config_folder);
  if (!postconf.ask({"-d", "mail_version"}))
    return findings.note("Postfix is not installed here, so it was not checked");
  if (!settings.milter) {
    return findings.mistake("Postfix is installed, but junkd's milter is switched off",
                            "take the `milter` line out of junkd's settings");
  }
  const auto services = postconf.smtp_services();
  if (services.empty()) findings.note("Postfix takes no mail by SMTP here");
  for (const SmtpService& service : services) check_service(postconf, service, *settings.milter, findings);
  check_aliases(settings, alias_tables(postconf), findings);
}

}  // namespace junkd::doctor
