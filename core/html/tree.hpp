#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/html/tags.hpp"
#include "core/html/tokeniser.hpp"

namespace junkd::html {

// An element deeper than this, or past one for every four bytes, makes the document tangled.
constexpr std::size_t max_depth = 256;

struct Element {
  std::string_view tag;
  Traits traits = 0;
  std::uint32_t parent = 0;  // an index; the first element is <html> and its own parent
  std::uint32_t level = 0;   // no two elements that are open at once have the same; at most max_depth
  std::uint32_t attributes_begin = 0;
  std::uint32_t attributes_end = 0;
  bool implied = false;  // no tag of its own stands in the text
  bool open = true;

  [[nodiscard]] bool is(Traits any) const { return (traits & any) != 0; }
};

struct Step {
  enum class Kind : std::uint8_t {
    start,
    end,
    text,
    comment,
    tangled,  // from here on, a browser may nest elements otherwise
  };
  Kind kind = Kind::text;
  std::uint32_t element = 0;  // of text, its parent, which is open
  std::string_view text;
};

// Which element holds which text in a browser, however the tags are misnested (HTML, 13.2.6). It takes time
// and memory in proportion to `html`, which is valid UTF-8 without NUL and must outlive it.
class Tree {
 public:
  explicit Tree(std::string_view html);
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;

  [[nodiscard]] std::span<const Step> steps() const { return steps_; }  // in the order of the text
  [[nodiscard]] const Element& element(std::uint32_t index) const { return elements_[index]; }
  [[nodiscard]] const Element* parent_of(const Element& child) const {
    return &child == elements_.data() ? nullptr : &elements_[child.parent];
  }
  [[nodiscard]] std::span<const Attribute> attributes_of(const Element& element) const {
    return std::span(attributes_).first(element.attributes_end).subspan(element.attributes_begin);
  }
  [[nodiscard]] std::optional<std::string_view> attribute(const Element& element,
                                                          std::string_view name) const;

 private:
  class Builder;

  std::string storage_;
  std::vector<Element> elements_;
  std::vector<Attribute> attributes_;
  std::vector<Step> steps_;
};

}  // namespace junkd::html
