#pragma once

#include <string>
#include <string_view>

#include "core/features/feature_set.hpp"
#include "core/features/word_scanner.hpp"

// The kinds of token that headers and bodies share.
namespace junkd {

// Adds the words of `scanner`, and each two in a row to `pairs` if that is given, until `most` words, or
// pairs, are new. Repeating words therefore uses up nothing.
void add_words(FeatureSet& features, WordScanner& scanner, const Source& words, const Source* pairs,
               std::size_t most);

void add_disguises(FeatureSet& features, std::string_view place, Disguises disguises);

// A host name with its parent domains, or an IP address with its networks.
void add_host(FeatureSet& features, const Source& source, std::string_view host);

// `text` with each run of digits, small letters or capitals reduced to '9', 'a' or 'A'.
std::string shape_of(std::string_view text);

// A number to the nearest power of two below it, so that close numbers are one token.
std::string magnitude_of(std::size_t number);

}  // namespace junkd
