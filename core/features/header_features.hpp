#pragma once

#include "core/features/feature_set.hpp"
#include "core/mail/part_splitter.hpp"

namespace junkd {

// Adds the fields from path to spelling.
void add_header_features(FeatureSet& features, const SplitMessage& message,
                         const FeatureReader::Options& options);

// Sendmail adds and removes these when it rewrites a list of addresses.
constexpr bool is_address_punctuation(char c) {
  return c == '"' || c == '<' || c == '>' || c == '\\' || c == ',';
}

// The charset of raw bytes in the headers, which mail clients take to be that of the text.
std::string_view header_charset(const SplitMessage& message);

// A Subject header's value as the sender wrote it: decoded, without filters' tags.
std::string senders_subject(std::string_view value, std::string_view charset, std::string_view own_tag);

}  // namespace junkd
