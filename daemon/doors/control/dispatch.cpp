#include "daemon/doors/control/dispatch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "daemon/doors/control/protocol.hpp"
#include "daemon/service/caller.hpp"

namespace junkd::control {
namespace {

constexpr std::size_t largest_quick_request = 64U << 10U;

std::string success(const auto& result) { return frame(std::uint8_t{0}, result); }

// Anybody's mail gets its verdict, but the prior, the log and the history are everybody's.
Judgement scan(Service& service, const Caller& caller, const ScanRequest& request) {
  const auto& [message, door, queue_id, recipient] = request;
  if (caller.carries_mail())
    return service.scan(message, {door == "opensmtpd" ? "opensmtpd" : "filter", queue_id, recipient});
  return service.classify(message, caller.is_called(recipient) ? caller.user_to_judge_for(recipient) : "");
}

void teach(Service& service, const Caller& caller, TeachRequest request,
           const std::function<void(std::string)>& reply) {
  if (request.items.size() > most_messages_per_request) {
    throw Error(Fault::protocol,
                fmt::format("a request may hold at most {} messages", most_messages_per_request));
  }
  caller.sign(request);
  request.given_at.reset();
  service.teach(std::move(request), [reply](TeachReport report) {
    if (report.failure) return reply(failure_frame(*report.failure));
    reply(success(Taught{std::move(report.items), report.batch, std::move(report.suspects), report.expired}));
  });
}

std::string answer(Service& service, const Caller& caller, Operation operation, codec::Decoder& arguments) {
  switch (operation) {
    case Operation::scan:
      return success(scan(service, caller, arguments.next<ScanRequest>()));
    case Operation::classify: {
      const auto [message, user] = arguments.next<JudgeRequest>();
      return success(service.classify(message, caller.user_to_judge_for(user)));
    }
    case Operation::explain: {
      const auto [message, user] = arguments.next<JudgeRequest>();
      return success(service.explain(message, caller.user_to_judge_for(user)));
    }
    case Operation::status:
      return success(service.status());
    case Operation::settings:
      return success(describe(*service.settings()));
    case Operation::lessons:
    case Operation::undo: {
      const auto [asked, limit] = arguments.next<ListRequest>();
      const LessonFilter filter = caller.within_rights(asked);
      return success(operation == Operation::undo ? service.undo(filter, limit)
                                                  : service.lessons(filter, limit));
    }
    case Operation::check:
      caller.require_administrator("check the database");
      return success(service.check());
    case Operation::restore:
      caller.require_administrator("restore the database");
      service.restore();
      return success(Nothing{});
    // Nothing is noted for an ordinary account, which could otherwise fill the database.
    case Operation::mailbox_notes:
      return success(caller.teaches_others() ? service.mailbox_notes(arguments.next<std::int64_t>()) : "");
    case Operation::keep_notes:
      if (caller.teaches_others()) service.keep(arguments.next<std::vector<MailboxNotes>>());
      return success(Nothing{});
    default:
      throw Error(Fault::protocol, "unknown request");
  }
}

bool asks_for(std::string_view request, std::initializer_list<Operation> operations) {
  return request.size() >= 2 && std::ranges::count(operations, static_cast<Operation>(request[1])) != 0;
}

}  // namespace

bool is_quick(std::string_view request, uid_t uid) {
  return request.size() <= largest_quick_request && Caller::is_known_at_once(uid) &&
         asks_for(request, {Operation::scan, Operation::classify, Operation::status, Operation::settings});
}

bool may_block(std::string_view request) {
  return !asks_for(request, {Operation::scan, Operation::classify, Operation::explain, Operation::status,
                             Operation::settings});
}

void dispatch(Service& service, uid_t uid, std::string_view request,
              const std::function<void(std::string)>& reply) {
  std::string result;
  try {
    codec::Decoder arguments(request);
    if (arguments.next<std::uint8_t>() != version) {
      throw Error(Fault::unavailable,
                  "this command and the daemon are of different releases: restart the daemon");
    }
    const auto operation = arguments.next<Operation>();
    const Caller caller(uid, service);
    if (operation == Operation::teach) return teach(service, caller, arguments.next<TeachRequest>(), reply);
    result = answer(service, caller, operation, arguments);
  } catch (const Error& error) {
    result = failure_frame(error);
  }
  reply(std::move(result));
}

}  // namespace junkd::control
