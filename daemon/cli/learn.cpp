#include <fmt/core.h>
#include <unistd.h>

#include <boost/json/serialize.hpp>
#include <cstdio>

#include "core/ascii.hpp"
#include "core/mail/attached_messages.hpp"
#include "core/mail/decoding.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/message_buffer.hpp"
#include "daemon/cli/commands.hpp"
#include "daemon/doors/control/client.hpp"
#include "daemon/mailboxes/folder_role.hpp"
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

Error not_mail(std::string_view name) {
  return {Fault::bad_data, fmt::format("{} is not mail: it does not start with mail's headers", name)};
}

}  // namespace

int learn(const Arguments& arguments) {
  if (arguments.lesson.empty() && !arguments.rescued_to)
    throw Error(Fault::usage, "the lesson is missing: say spam, ham or forget");
  const Settings settings = load_settings(arguments.settings);
  const Extent extent = arguments.attached ? Extent::whole : Extent::what_is_read;
  std::optional<Feedback> feedback;
  const auto add = [&](const std::string& name, std::string message) {
    std::vector<std::string> messages =
        arguments.attached ? attached_messages(message) : std::vector{std::move(message)};
    if (messages.empty())
      warn(fmt::format("{} has no message attached: forward it as an attachment",
                       name == "-" ? "the mail" : name));
    for (std::string& one : messages) {
      if (!feedback) feedback.emplace(arguments, settings);
      MessageBuffer kept;
      if (arguments.attached) kept.append(one);
      feedback->add(name, arguments.attached ? std::move(kept).take() : std::move(one));
    }
  };

  if (arguments.paths.empty()) {
    std::string message = read_standard_input(extent);
    if (arguments.rescued_to && !holds_good_mail(role_of(*arguments.rescued_to, settings.kept_folders))) {
      fmt::print("{}\n",
                 arguments.json ? R"({"outcome":"not-rescued"})" : "not-rescued: the folder may be a bin");
      return EX_OK;
    }
    if (!looks_like_mail(message)) throw not_mail("standard input");
    add("-", std::move(message));
  } else {
    const FoundMail found = named_mail(arguments);
    for (const StoredMessage& message : found.messages) {
      if (!message.is_mail) throw not_mail(message.path);
    }
    std::fputs(describe(found.skipped).c_str(), stderr);
    for (const StoredMessage& message : found.messages) add(message.name(), message.read(extent));
  }
  if (!feedback) throw Error(Fault::bad_data, "there is no mail to learn in what was given");
  return feedback->finish();
}

}  // namespace junkd::cli
