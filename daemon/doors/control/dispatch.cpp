#include "daemon/doors/control/dispatch.hpp"

#include <fmt/core.h>

#include "daemon/doors/control/protocol.hpp"
#include "daemon/service/caller.hpp"

namespace junkd::control {
namespace {

constexpr std::size_t largest_quick_request = 64U << 10U;

std::string success(const auto& result) { return frame(std::uint8_t{0}, result); }

Judgement scan(Service& service, const ScanRequest& request) {
  const std::string_view door = request.door == "opensmtpd" ? "opensmtpd" : "filter";
  return service.scan(request.message, {door, request.queue_id, request.recipient});
}

// Whose lessons are there is for administrators to know.
ListRequest within_rights(ListRequest request, const Caller& caller) {
  if (caller.administers()) return request;
  if (request.filter.user.value_or(caller.account()) != caller.account())
    caller.require_administrator("see or undo the lessons of others");
  request.filter.user = caller.account();
  return request;
}

void teach(Service& service, const Caller& caller, TeachRequest request,
           const std::function<void(std::string)>& reply) {
  if (request.items.size() > most_messages_per_request) {
    throw Error(Fault::protocol,
                fmt::format("a request may hold at most {} messages", most_messages_per_request));
  }
  request.user = caller.acting_as(request.user);
  request.source = caller.account();
  request.given_at.reset();
  service.teach(std::move(request), [reply](TeachReport report) {
    reply(report.failure ? failure_frame(*report.failure)
                         : success(Taught{std::move(report.items), report.batch}));
  });
}

std::string answer(Service& service, uid_t uid, Operation operation, codec::Decoder& arguments) {
  const auto caller = [&] { return Caller(uid, *service.settings()); };
  switch (operation) {
    case Operation::scan:
      return success(scan(service, arguments.next<ScanRequest>()));
    case Operation::classify: {
      const auto [message, user] = arguments.next<JudgeRequest>();
      return success(service.classify(message, user));
    }
    case Operation::explain: {
      // Clues tell which words are in a user's lessons.
      const auto [message, user] = arguments.next<JudgeRequest>();
      return success(service.explain(message, user.empty() ? user : caller().acting_as(user)));
    }
    case Operation::status:
      return success(service.status());
    case Operation::settings:
      return success(describe(*service.settings()));
    case Operation::lessons:
    case Operation::undo: {
      const auto [filter, limit] = within_rights(arguments.next<ListRequest>(), caller());
      return success(operation == Operation::undo ? service.undo(filter, limit)
                                                  : service.lessons(filter, limit));
    }
    case Operation::check:
      caller().require_administrator("check the database");
      return success(service.check());
    case Operation::restore:
      caller().require_administrator("restore the database");
      service.restore();
      return success(Nothing{});
    default:
      throw Error(Fault::protocol, "unknown request");
  }
}

}  // namespace

bool is_quick(std::string_view request) {
  if (request.size() < 2 || request.size() > largest_quick_request) return false;
  const auto operation = static_cast<Operation>(request[1]);
  return operation == Operation::scan || operation == Operation::classify || operation == Operation::status;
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
    if (operation == Operation::teach) {
      return teach(service, Caller(uid, *service.settings()), arguments.next<TeachRequest>(), reply);
    }
    result = answer(service, uid, operation, arguments);
  } catch (const Error& error) {
    result = failure_frame(error);
  }
  reply(std::move(result));
}

}  // namespace junkd::control
