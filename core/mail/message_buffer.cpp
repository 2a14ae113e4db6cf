#include "core/mail/message_buffer.hpp"

#include "core/mail/part_splitter.hpp"

namespace junkd {
namespace {

// Most mail is smaller, and is kept as it comes so that it is split only once, when it is read.
constexpr std::size_t verbatim_size = 128 * limits::kib;

}  // namespace

MessageBuffer::MessageBuffer() = default;
MessageBuffer::MessageBuffer(MessageBuffer&&) noexcept = default;
MessageBuffer& MessageBuffer::operator=(MessageBuffer&&) noexcept = default;
MessageBuffer::~MessageBuffer() = default;

void MessageBuffer::append(std::string_view bytes) {
  if (!splitter_) {
    if (kept_.size() + bytes.size() <= verbatim_size) {
      kept_ += bytes;
      return;
    }
    splitter_ = std::make_unique<PartSplitter>();
    splitter_->append(kept_);
    std::string().swap(kept_);
  }
  splitter_->append(bytes);
}

std::string_view MessageBuffer::view() const {
  if (splitter_) kept_ = PartSplitter(*splitter_).finish().as_message();
  return kept_;
}

std::string MessageBuffer::take() && {
  const auto splitter = std::move(splitter_);
  return splitter ? std::move(*splitter).finish().as_message() : std::move(kept_);
}

std::size_t MessageBuffer::bytes_held() const {
  return kept_.size() + (splitter_ ? splitter_->bytes_held() : 0);
}

bool MessageBuffer::full() const { return splitter_ && splitter_->full(); }

}  // namespace junkd
