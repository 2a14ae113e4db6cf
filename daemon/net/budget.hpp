#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <deque>

namespace junkd {

// A limit that the doors share. When it is reached, the door that uses most has to give way, so that a flood
// at one door never shuts another. Doors are added before any thread uses it; the rest is thread-safe.
class Budget {
 public:
  class Share {
   public:
    void change(std::size_t from, std::size_t to) {
      if (from != to) used_.fetch_add(to - from, std::memory_order_relaxed);
    }
    [[nodiscard]] std::size_t used() const { return used_.load(std::memory_order_relaxed); }

   private:
    std::atomic<std::size_t> used_ = 0;
  };

  explicit Budget(std::size_t limit) : limit_(limit) {}

  Share& add_door() { return shares_.emplace_back(); }

  [[nodiscard]] std::size_t limit() const { return limit_; }

  [[nodiscard]] bool spent() const {
    std::size_t total = 0;
    for (const Share& share : shares_) total += share.used();
    return total >= limit_;
  }

  [[nodiscard]] bool is_largest(const Share& share) const {
    const std::size_t used = share.used();
    return std::ranges::none_of(shares_,
                                [&](const Share& other) { return &other != &share && other.used() > used; });
  }

  [[nodiscard]] bool must_give_way(const Share& share) const { return spent() && is_largest(share); }

 private:
  std::size_t limit_;
  std::deque<Share> shares_;
};

}  // namespace junkd
