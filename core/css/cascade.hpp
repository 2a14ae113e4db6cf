#pragma once

#include <unordered_map>
#include <vector>

#include "core/css/look.hpp"
#include "core/css/sheet.hpp"

namespace junkd::css {

// Works out the look of each element of a document, from its tag and attributes, the sheet and its own style.
// It takes time in proportion to the document's size. Should that not do, all further text is doubtful.
class Cascade {
 public:
  Cascade(const html::Tree& tree, std::size_t document_size);

  // To be called for each element as it starts. The others are about an element that is open.
  void enter(const html::Element& element);
  [[nodiscard]] const Look& look_of(const html::Element& element) const { return open_[element.level].look; }
  [[nodiscard]] Sight sight_of_text_in(const html::Element& element) const;

  void give_up() { budget_ = Budget(0); }
  [[nodiscard]] bool has_given_up() const { return budget_.is_spent(); }

 private:
  struct Open {
    Look look;
    Sight sight = Sight::shown;
    std::uint32_t block = 0;  // the level of the innermost one that it is or is in
    bool is_folded = false;   // a <details> that shows only its first <summary>
    bool has_summary = false;
  };

  void declare_by_tag(const html::Element& element);
  void declare_by_attribute(const html::Element& element, const html::Attribute& attribute);
  std::span<const Declaration> declarations_in(std::string_view style);

  const html::Tree& tree_;
  const Sheet sheet_;
  Budget budget_;
  Declarations link_colour_;
  std::vector<Open> open_;  // by level
  Declarations by_markup_;
  std::vector<Sheet::Match> matches_;
  std::unordered_map<std::string_view, Declarations> by_style_;  // mail repeats its style attributes
};

}  // namespace junkd::css
