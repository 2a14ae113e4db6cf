// Requests on the control socket, from an account without rights, to a real Service.

#include <cstdint>
#include <future>

#include "daemon/doors/control/dispatch.hpp"
#include "daemon/doors/control/protocol.hpp"
#include "tests/support/scratch_folder.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace junkd;
  constexpr uid_t stranger = 61'002;
  static const test::ScratchFolder folder;
  // A reader of an empty state keeps its database in memory.
  static Service service({.state = folder.path(), .min_lessons = 5, .max_lessons = 40},
                         Service::Role::reader);

  const auto reply = std::make_shared<std::promise<std::string>>();
  control::dispatch(service, stranger, {reinterpret_cast<const char*>(data), size},
                    [reply](std::string frame) { reply->set_value(std::move(frame)); });
  const std::string frame = reply->get_future().get();
  if (codec::Decoder(frame).next<std::uint32_t>() != frame.size() - control::length_size) std::abort();
  // Nothing that it sends may reach the site's lessons or the database's health.
  if (service.lessons({.user = ""}, 1).total_batches != 0 || !service.status().problem.empty()) std::abort();
  return 0;
}
