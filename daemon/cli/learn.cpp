#include <fmt/core.h>
#include <unistd.h>

#include <boost/json/serialize.hpp>
#include <cstdio>

#include "core/ascii.hpp"
#include "core/mail/attached_messages.hpp"
#include "core/mail/charsets.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/report_wrapper.hpp"
#include "daemon/cli/commands.hpp"
#include "daemon/doors/control/client.hpp"
#include "daemon/mailboxes/files/folder_role.hpp"
#include "daemon/mailboxes/files/sorted_folders.hpp"
#include "daemon/service/explanation_text.hpp"
#include "daemon/service/json.hpp"
#include "daemon/service/spool.hpp"
#include "daemon/service/user_map.hpp"
#include "storage/state_folder.hpp"

namespace junkd::cli {
namespace {

constexpr std::size_t messages_per_request = 64;
constexpr std::size_t bytes_per_request = 8U << 20U;

// Whether the daemon or its database is at fault, so that the same feedback may succeed later.
bool may_pass(const Error& error) {
  return error.fault() != Fault::usage && error.fault() != Fault::not_permitted &&
         error.fault() != Fault::protocol;
}

// Teaches one batch of feedback. From the first failure on, it goes to the spool instead.
class Feedback {
 public:
  Feedback(const Arguments& arguments, const Settings& settings)
      : arguments_(arguments), settings_(settings) {
    request_.user = arguments.user.value_or("");
    check_user_name(request_.user);
    try {
      client_.emplace(settings, Service::Role::writer);
    } catch (const Error& error) {
      // To an account that may not open the state, it is no failure that the daemon is down.
      if (error.fault() != Fault::not_permitted || ::access(settings.state.c_str(), W_OK) == 0)
        failure_ = error;
    }
  }

  void add(std::string name, std::string message) {
    if (bytes_ >= bytes_per_request || names_.size() >= messages_per_request) send(true);
    bytes_ += message.size();
    names_.push_back(std::move(name));
    TeachRequest::Item& item = request_.items.emplace_back(TeachRequest::Item{std::move(message)});
    if (arguments_.lesson != "forget") item.label = arguments_.lesson == "spam" ? Label::spam : Label::ham;
  }

  int finish() {
    send(false);
    if (failure_)
      throw Error(failure_->fault(),
                  fmt::format("{}; the feedback waits in the spool for the daemon", failure_->what()));
    return EX_OK;
  }

 private:
  void send(bool more_follows) {
    request_.more_follows = more_follows;
    try {
      if (client_) print(client_->teach(request_));
    } catch (const Error& error) {
      if (!may_pass(error)) throw;
      client_.reset();
      failure_ = error;
    }
    if (!client_) spool();
    request_.items.clear();
    names_.clear();
    bytes_ = 0;
  }

  void spool() {
    for (std::size_t i = 0; i < names_.size(); ++i) {
      try {
        spool_feedback(StateFolder(settings_.state), request_.items[i], request_.user);
      } catch (const Error& error) {
        throw Error(failure_.value_or(error).fault(),
                    fmt::format("the feedback was not learnt: {}, and {}",
                                failure_ ? failure_->what() : "no daemon runs", error.what()));
      }
      print(names_[i], {{"outcome", "spooled"}}, "spooled, to be learnt when the daemon can");
    }
  }

  void print(const TeachReport& report) {
    request_.batch = report.batch;
    for (std::size_t i = 0; i < report.items.size(); ++i) {
      const auto& [outcome, before, after, id] = report.items[i];
      const auto& label = request_.items[i].label;
      boost::json::object object = to_json(report.items[i]);
      object["batch"] = report.batch;
      print(names_[i], std::move(object),
            fmt::format("{}{}: posterior {} -> {} ({}{})", name_of(outcome),
                        label ? fmt::format(" as {}", name_of(*label)) : "",
                        posterior_text(before.posterior()), posterior_text(after.posterior()),
                        name_of(after.verdict), after.reason.empty() ? "" : ": " + after.reason));
    }
  }

  void print(const std::string& name, boost::json::object object, const std::string& text) const {
    std::string storage;
    object["path"] = to_utf8(name, "utf-8", storage);
    const std::string line = name == "-" ? text : fmt::format("{}: {}", ascii::printable(name), text);
    fmt::print("{}\n", arguments_.json ? boost::json::serialize(object) : line);
  }

  const Arguments& arguments_;
  const Settings& settings_;
  std::optional<Client> client_;
  std::optional<Error> failure_;
  TeachRequest request_;
  std::vector<std::string> names_;
  std::size_t bytes_ = 0;
};

Error headless(std::string_view name) {
  return {Fault::bad_data, fmt::format("{} is not mail: it does not start with mail's headers", name)};
}

// Whatever may be learnt as spam may be forgotten.
Label label_of(const Arguments& arguments) {
  return arguments.lesson == "spam" || arguments.lesson == "forget" ? Label::spam : Label::ham;
}

FoundMail named_feedback(const Arguments& arguments) {
  std::vector<MailPath> paths;
  paths.reserve(arguments.paths.size());
  for (const std::string& path : arguments.paths) paths.push_back({path, label_of(arguments)});
  return find_sorted_mail(paths);
}

// Throws before anything is learnt.
std::vector<StoredMessage> fit_to_learn(FoundMail found, const Arguments& arguments) {
  for (StoredMessage& message : found.messages) {
    message.label = label_of(arguments);
    if (message.problem == not_mail) throw headless(message.path == "-" ? "standard input" : message.path);
    if (!message.problem.empty()) throw Error(Fault::bad_data, message.complaint());
    // Webmail passes a message as a file of any name, and its sender must not add lessons by quoting mail.
    if (message.guessed) {
      throw Error(
          Fault::bad_data,
          fmt::format(
              "{} may be an mbox without its first 'From ' line: save it as *.mbox if so, or *.eml if "
              "it is one message",
              message.path));
    }
  }
  const bool singled_out = found.messages.size() == 1 && found.messages.front().named;
  if (!singled_out && arguments.lesson != "forget")
    found = without_discarded(std::move(found), [](const StoredMessage&) { return false; });
  std::fputs(describe(found.skipped).c_str(), stderr);
  return std::move(found.messages);
}

}  // namespace

int learn(const Arguments& arguments) {
  if (arguments.lesson.empty() && !arguments.rescued_to)
    throw Error(Fault::usage, "the lesson is missing: say spam, ham or forget");
  const Settings settings = load_settings(arguments.settings);
  const Extent extent = arguments.attached ? Extent::whole : Extent::lesson;
  std::optional<Feedback> feedback;
  const auto add = [&](const std::string& name, std::string message) {
    std::vector<std::string> messages =
        arguments.attached ? attached_messages(message) : std::vector{std::move(message)};
    if (messages.empty())
      warn(fmt::format("{} has no message attached: forward it as an attachment",
                       name == "-" ? "the mail" : name));
    for (std::string& one : messages) {
      if (!feedback) feedback.emplace(arguments, settings);
      feedback->add(name, arguments.attached ? as_lesson(one) : std::move(one));
    }
  };

  auto given = arguments.paths.empty() ? read_standard_input(extent) : named_feedback(arguments);
  if (arguments.paths.empty() && arguments.rescued_to &&
      !holds_good_mail(role_of(*arguments.rescued_to, settings.kept_folders))) {
    fmt::print("{}\n",
               arguments.json ? R"({"outcome":"not-rescued"})" : "not-rescued: the folder may be a bin");
    return EX_OK;
  }
  if (auto* message = std::get_if<std::string>(&given)) {
    if (!looks_like_mail(*message)) throw headless("standard input");
    add("-", std::move(*message));
  } else {
    for (const StoredMessage& stored : fit_to_learn(std::get<FoundMail>(std::move(given)), arguments))
      add(stored.name(), stored.read(extent));
  }
  if (!feedback) throw Error(Fault::bad_data, "there is no mail to learn in what was given");
  return feedback->finish();
}

}  // namespace junkd::cli
