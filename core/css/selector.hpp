#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/html/tree.hpp"

namespace junkd::css {

// Whether something holds, on every screen and in every client. Of two conditions, the lesser counts.
enum class Certainty : std::uint8_t { no, maybe, yes };

// The steps that matching may still take for one document.
class Budget {
 public:
  explicit Budget(std::size_t steps) : left_(steps) {}
  void spend(std::size_t steps) { left_ -= std::min(left_, steps); }
  [[nodiscard]] bool is_spent() const { return left_ == 0; }

 private:
  std::size_t left_;
};

// Knows tags, classes, ids, attributes, descendants and children. Any other condition may or may not hold.
class Selector {
 public:
  // A class is tested as [class~=name], and an id as [id=name].
  struct Test {
    std::string attribute;
    std::string value;
    char comparison = '\0';  // what stands before '=', or '='; none to test that it is there
  };
  struct Compound {
    std::string tag;  // empty for any
    std::vector<Test> tests;
    bool is_child = false;  // of what the compound before it matches, and not just a descendant
  };

  // Any text is a selector.
  explicit Selector(std::string_view text);

  // What the element itself must be.
  [[nodiscard]] const Compound& subject() const { return compounds_.back(); }
  [[nodiscard]] std::uint32_t specificity() const { return specificity_; }

  // The most that match() can say: `no` if it is about something other than an element's own text.
  [[nodiscard]] Certainty certainty() const { return certainty_; }

  // Says `maybe` once the budget is spent.
  Certainty match(const html::Tree& tree, const html::Element& element, Budget& budget) const;

 private:
  void take_simple(std::string_view& text);
  void read_attribute_test(std::string_view text);
  void take_pseudo(std::string_view& text);
  void doubt() { certainty_ = std::min(certainty_, Certainty::maybe); }
  Certainty match(std::size_t index, const html::Tree& tree, const html::Element& element,
                  Budget& budget) const;

  std::vector<Compound> compounds_;  // outermost first; never empty
  std::uint32_t specificity_ = 0;
  Certainty certainty_ = Certainty::yes;
};

}  // namespace junkd::css
