#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/features/feature_set.hpp"
#include "core/html/tokeniser.hpp"
#include "core/mail/url.hpp"

namespace junkd {

// Fills the field `links` with the scheme, host and path words of each link and image.
// Those that are not surely in view wait for finish(), and so do the targets inside other links.
class LinkFeatures {
 public:
  explicit LinkFeatures(FeatureSet& features) : features_(features) {}

  void add_element(std::string_view tag, std::span<const html::Attribute> attributes, std::string_view base,
                   bool is_shown);
  void add_written(std::string_view text, bool is_shown);
  void finish();

 private:
  void add(std::string_view label, std::string_view link, const Url* base, bool is_shown);
  void add_now(std::string_view label, const Url& url);
  void add_later(std::string_view label, Url url);

  FeatureSet& features_;
  std::string base_link_;
  Url base_;
  std::vector<std::pair<std::string_view, Url>> doubtful_;  // with their labels
};

}  // namespace junkd
