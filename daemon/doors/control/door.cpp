#include "daemon/doors/control/door.hpp"

#include "daemon/doors/control/dispatch.hpp"
#include "daemon/doors/control/protocol.hpp"

namespace junkd {
namespace {

using control::length_size;

class ControlConversation final : public Conversation {
 public:
  ControlConversation(Service& service, std::optional<uid_t> uid) : service_(service), uid_(uid) {}

  Next receive(std::string_view input, std::string& reply) override {
    reply += std::exchange(answer_, {});
    working_on_ = 0;
    input_ += input;
    while (input_.size() >= length_size) {
      if (!uid_)
        return refuse(Error(Fault::not_permitted, "the control socket must be a unix socket"), reply);
      const auto size = codec::Decoder(input_).next<std::uint32_t>();
      if (size > control::largest_request)
        return refuse(Error(Fault::protocol, "a request may be at most 16 MiB"), reply);
      if (input_.size() < length_size + size) break;
      if (!control::is_quick(std::string_view(input_).substr(length_size, size), *uid_)) {
        working_on_ = length_size + size;
        return Next::work;
      }
      control::dispatch(service_, *uid_, std::string_view(take_frame(length_size + size)).substr(length_size),
                        [&](const std::string& answer) { reply += answer; });
    }
    return Next::read;
  }

  void work(const std::function<void()>& done) override {
    // Once `done` has been called, this object may be gone.
    control::dispatch(service_, *uid_, std::string_view(take_frame(working_on_)).substr(length_size),
                      [this, done](std::string answer) {
                        answer_ = std::move(answer);
                        done();
                      });
  }

  [[nodiscard]] bool work_may_block() const override {
    return control::may_block(std::string_view(input_).substr(length_size, working_on_ - length_size));
  }
  [[nodiscard]] bool busy() const override { return working_on_ > 0 || !input_.empty(); }
  [[nodiscard]] std::size_t bytes_held() const override { return std::max(working_on_, input_.size()); }

 private:
  static Next refuse(const Error& error, std::string& reply) {
    reply += control::failure_frame(error);
    return Next::close;
  }

  std::string take_frame(std::size_t size) {
    if (size == input_.size()) return std::exchange(input_, {});
    std::string frame = input_.substr(0, size);
    input_.erase(0, size);
    return frame;
  }

  Service& service_;
  const std::optional<uid_t> uid_;
  std::string input_;
  std::size_t working_on_ = 0;  // the size of the frame
  std::string answer_;
};

}  // namespace

ConversationFactory control_door(Service& service) {
  return [&service](const Peer& peer) { return std::make_unique<ControlConversation>(service, peer.uid); };
}

}  // namespace junkd
