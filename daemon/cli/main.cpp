// The syntax of the command line.

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <functional>

#include "daemon/cli/commands.hpp"
#include "daemon/cli/doctor/doctor.hpp"
#include "daemon/cli/filter.hpp"
#include "daemon/cli/opensmtpd.hpp"
#include "daemon/doors/control/client.hpp"
#include "daemon/doors/http/door.hpp"

namespace junkd::cli {
namespace {

constexpr const char* about_paths =
    "A PATH is a message, an mbox, a Maildir (without its subfolders) or a folder of messages.";

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "junkd " JUNKD_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "'junkd COMMAND --help' tells more. A flag beats a JUNKD_* variable, which beats the settings file.");
    add_serving();
    add_teaching();
    add_judging();
    add_administration();
  }

  int run(int count, char** words) {
    try {
      app_.parse(count, words);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? EX_OK : EX_USAGE;
    }
    if (chosen_) return chosen_(arguments_);
    std::fputs(app_.help().c_str(), stderr);
    return EX_USAGE;
  }

 private:
  using Command = std::function<int(const Arguments&)>;

  CLI::App& add(const char* name, const char* description, const Command& command) {
    CLI::App& app = *app_.add_subcommand(name, description);
    app.callback([this, command] { chosen_ = command; });
    add_setting(app, "state", "DIR", "The folder with the model (default: /var/lib/junkd)");
    app.add_option_function<std::string>(
           "--config", [this](const std::string& file) { arguments_.settings.file = file; },
           "The settings (default: /etc/junkd/junkd.toml, if it exists)")
        ->type_name("FILE");
    return app;
  }

  void add_setting(CLI::App& app, const std::string& key, const char* type, const char* description) {
    app.add_option_function<std::string>(
           "--" + key, [this, key](const std::string& value) { arguments_.settings.flags[key] = value; },
           description)
        ->type_name(type);
  }

  void add_user(CLI::App& app, const char* description) {
    app.add_option_function<std::string>(
           "--user", [this](const std::string& user) { arguments_.user = user; }, description)
        ->type_name("NAME");
  }

  void add_json(CLI::App& app) { app.add_flag("--json", arguments_.json, "Print JSON"); }

  CLI::Option* add_index(CLI::App& app) {
    return app
        .add_option("--index", arguments_.index,
                    "Lines of 'spam|ham PATH', relative to this file, in order of arrival")
        ->type_name("FILE");
  }

  void add_sorted_mail(CLI::App& app) {
    auto* ham = app.add_option("--ham", arguments_.ham, "Good mail")->type_name("PATH");
    auto* spam = app.add_option("--spam", arguments_.spam, "Spam")->type_name("PATH");
    add_index(app)->excludes(ham)->excludes(spam);
    app.add_flag("--unwrap", arguments_.unwrap,
                 "Take every SpamAssassin report for the site's own, and learn the message inside");
    app.footer(about_paths);
  }

  void add_mailboxes(CLI::App& app) {
    auto* sources =
        app.add_option("--mailboxes", arguments_.mailboxes, "Learn what users have done with their mail")
            ->type_name("SOURCE")
            ->excludes("--ham", "--spam", "--index");
    app.add_flag("--again", arguments_.again, "Also read what earlier runs have read")->needs(sources);
    app.add_option("--password-file", arguments_.remote.password_file, "Holds the password for imaps://")
        ->type_name("FILE")
        ->needs(sources);
    app.add_option("--ca-file", arguments_.remote.ca_file,
                   "Authorities to trust for imaps:// (default: the system's)")
        ->type_name("FILE")
        ->needs(sources);
    app.footer(
        std::string(
            "A SOURCE is a Maildir, a folder with Maildirs below it, 'dovecot' or imaps://USER@HOST.\n") +
        about_paths);
  }

  void add_lesson_filter(CLI::App& app) {
    add_user(app, "Only this user's lessons");
    app.add_flag("--site", arguments_.site, "Only the lessons taught without a user")->excludes("--user");
    app.add_flag("--mailboxes", arguments_.from_mailboxes, "Only the lessons inferred from mailboxes");
    app.add_option("--batch", arguments_.batch, "Only this run of train or learn")->type_name("NUMBER");
    app.add_option("--since", arguments_.since, "Only lessons from this time on")->type_name("TIME");
    app.add_option("--until", arguments_.until, "Only lessons before this time")->type_name("TIME");
    app.add_option("--limit", arguments_.limit, "How many batches to list (default: 20)")
        ->check(CLI::NonNegativeNumber.description(""));
    add_json(app);
    app.footer(
        "A TIME is an age (30m, 12h, 7d) or a date (2027-01-31, 2027-01-31T14:00), local unless it ends in "
        "Z.");
  }

  void add_serving() {
    CLI::App& server = add("serve", "Run the daemon", serve);
    add_setting(server, "milter", "ADDR", "For Postfix and Sendmail (default: inet:127.0.0.1:8895)");
    add_setting(server, "spamd", "ADDR", "For Exim, spamc and other clients of SpamAssassin");
    add_setting(server, "http", "ADDR", "For the console, /healthz and /metrics");
    add_setting(server, "cluster", "URI", "Share the model through this PostgreSQL database");
    server.footer(
        "An ADDR is inet:HOST:PORT, inet:PORT@HOST, unix:PATH or off.\nSIGHUP reloads the settings; SIGTERM "
        "finishes the mail in flight and stops.");

    add_user(add("filter", "Tag one message from standard input, for procmail and the like",
                 [](const Arguments& given) {
                   return run_filter([&] { return load_settings(given.settings); }, given.user.value_or(""));
                 }),
             "Judge with this user's lessons too");
    add("opensmtpd", "Act as a filter process of OpenSMTPD",
        [](const Arguments& given) { return run_opensmtpd([&] { return load_settings(given.settings); }); });
  }

  void add_teaching() {
    CLI::App& training =
        add("train", "Learn from the users' mailboxes, or a body of sorted mail", [](const Arguments& given) {
          return given.mailboxes.empty() ? train(given) : train_from_mailboxes(given);
        });
    add_sorted_mail(training);
    add_mailboxes(training);
    training.add_flag("-n,--dry-run", arguments_.dry_run, "Only say what would be learnt from each folder");
    add_user(training, "Teach only for this user");
    add_json(training);

    CLI::App& learning = add("learn", "Correct the filter, or take a lesson back", learn);
    learning.add_option("lesson", arguments_.lesson, "What the mail is")
        ->transform(CLI::IsMember({"spam", "ham", "forget"}, CLI::ignore_case));
    learning.add_option("path", arguments_.paths, "The mail (default: one message on standard input)")
        ->type_name("PATH");
    learning
        .add_option("--rescued-to", arguments_.rescued_to,
                    "In place of a lesson: ham, unless this folder may be a bin")
        ->type_name("FOLDER")
        ->excludes("lesson");
    add_user(learning, "Whose preference this is; without it, the whole site learns");
    learning.add_flag("--attached", arguments_.attached,
                      "Learn the messages that the mail forwards as attachments");
    add_json(learning);
    learning.footer(about_paths);

    add_lesson_filter(add("lessons", "List who taught what, and when", lessons));
    CLI::App& undoing = add("undo", "Take back lessons by user, batch or time", undo);
    add_lesson_filter(undoing);
    undoing.add_flag("-n,--dry-run", arguments_.dry_run, "Only list what would be taken back");
  }

  void add_judging() {
    CLI::App& classifying = add("classify", "Print a verdict and a posterior for each message", classify);
    add_index(classifying)
        ->excludes(
            classifying
                .add_option("path", arguments_.paths, "The mail (default: one message on standard input)")
                ->type_name("PATH"));
    add_user(classifying, "Judge with this user's lessons too");
    add_json(classifying);
    classifying.footer(about_paths);

    CLI::App& explaining = add("explain", "Show why a message gets its posterior", explain);
    explaining.add_option("path", arguments_.paths, "The message (default: standard input)")
        ->type_name("PATH")
        ->expected(1)
        ->allow_extra_args(false);
    add_user(explaining, "Judge with this user's lessons too");
    add_json(explaining);

    CLI::App& evaluating =
        add("eval", "Measure accuracy: score each message, then learn it, on a scratch model", eval);
    add_sorted_mail(evaluating);
    add_json(evaluating);
    evaluating.add_flag("--scores", arguments_.scores, "Print only 'spam|ham LOG_ODDS' for each message")
        ->excludes("--json");
    evaluating
        .add_option("--feedback", arguments_.feedback, "What is learnt after the warm-up (default: all)")
        ->check(CLI::IsMember({"all", "errors"}));
    evaluating.add_option("--warmup", arguments_.warmup, "Learn this many messages before scoring counts")
        ->check(CLI::NonNegativeNumber.description(""));
    evaluating
        .add_option("--prior", arguments_.prior,
                    "The share of spam to report for, such as 0.02 (default: that of the mail)")
        ->type_name("SHARE");
    evaluating
        .add_option("--cost", arguments_.cost,
                    "How many missed spams a lost good message is worth (default: 9)")
        ->type_name("NUMBER");
    add_setting(evaluating, "threshold", "P", "The posterior from which mail is tagged (default: 0.9)");
  }

  void add_administration() {
    add_json(add("status", "Show whether the model is ready, and its counts", status));
    add("health", "Succeed only if a running daemon can scan and learn", health);
    CLI::App& doctor =
        add("doctor", "Find mistakes in the set-up, each with its cure",
            [this](const Arguments& given) { return run_doctor(load_settings(given.settings), doctor_); });
    doctor.add_option("--postfix-config", doctor_.postfix_config, "The folder with main.cf")
        ->type_name("DIR");
    doctor.add_option("--dovecot-config", doctor_.dovecot_config, "Dovecot's configuration")
        ->type_name("FILE");
    add("settings", "Print the settings that the flags, variables and file come to",
        [](const Arguments& given) { return print(describe(load_settings(given.settings))); });
    add("console", "Print the link that signs a browser in to the web console", [](const Arguments& given) {
      const Settings own = load_settings(given.settings);
      Settings running = Client(own, std::nullopt).settings();
      running.state = own.state;  // the daemon's may be relative to its own folder
      return print(sign_in_link(running) + "\n");
    });
    add("backup", "Copy the model to a file, also while the daemon runs", backup)
        .add_option("file", arguments_.file, "Where to write it")
        ->type_name("FILE")
        ->required();
    add("restore", "Replace the model by a backup, also while the daemon runs", restore)
        .add_option("file", arguments_.file, "The backup")
        ->type_name("FILE")
        ->required();
    add("check", "Prove the database sound and its counts the sum of its lessons", check);
  }

  static int print(const std::string& text) {
    std::fputs(text.c_str(), stdout);
    return EX_OK;
  }

  CLI::App app_{"A spam filter for mail servers, with a probability that means what it says.", "junkd"};
  Arguments arguments_;
  DoctorOptions doctor_;
  Command chosen_;
};

}  // namespace
}  // namespace junkd::cli

int main(int count, char** words) {
  // A limit on file size then fails the write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int code = junkd::cli::CommandLine().run(count, words);
    if (std::fflush(stdout) != 0) throw junkd::file_error("write to", "standard output");
    return code;
  } catch (const junkd::Error& error) {
    std::fflush(stdout);
    junkd::cli::warn(error.what());
    return static_cast<int>(error.fault());
  } catch (const std::system_error& error) {
    junkd::cli::warn(error.what());
    return EX_IOERR;
  } catch (const std::exception& error) {
    junkd::cli::warn(error.what());
    return EX_SOFTWARE;
  }
}
