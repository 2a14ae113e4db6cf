#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/css/properties.hpp"
#include "core/css/selector.hpp"

namespace junkd::css {

// The rules of all <style> elements of a document, wherever they stand.
class Sheet {
 public:
  // The declarations of a rule that may apply to an element.
  struct Match {
    std::span<const Declaration> declarations;
    bool is_sure = true;
    std::uint32_t specificity = 0;
  };

  explicit Sheet(const html::Tree& tree);

  // Appends them in the order of the cascade, weakest first. They are not all if the budget runs out.
  void match(const html::Element& element, Budget& budget, std::vector<Match>& matches) const;

 private:
  struct Context {
    Certainty certainty = Certainty::yes;
    bool is_dark = false;  // for readers who like light text on a dark ground
    int depth = 0;
  };
  struct Rule {
    Selector selector;
    Certainty certainty;
    std::size_t begin;  // of its declarations
    std::size_t end;
  };

  void read_element(const html::Element& element, std::string_view text);
  void read_rules(std::string_view css, Context context);
  void read_at_rule(std::string_view prelude, std::string_view block, Context context,
                    std::string_view selectors);
  void read_block(std::string_view selectors, std::string_view block, Context context);
  void add_rules(std::string_view selectors, std::size_t begin, Certainty certainty);
  void add_import(std::string_view target);
  void add_unknown_rules();

  const html::Tree& tree_;
  Declarations declarations_;
  std::vector<Rule> rules_;
  // Each rule is under one thing that its subject must have, in lower case: "#id", ".class", "tag",
  // "[attribute", or "" if there is none.
  std::map<std::string, std::vector<std::size_t>, std::less<>> rules_by_key_;
  bool has_attribute_keys_ = false;
};

}  // namespace junkd::css
