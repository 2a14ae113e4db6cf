#pragma once

#include <cstdint>
#include <string_view>

// What the HTML standard says of each element, in its sections on parsing and on rendering.
namespace junkd::html {

using Traits = std::uint32_t;

namespace trait {

constexpr Traits empty = 1U << 0U;       // has no content and no end tag
constexpr Traits special = 1U << 1U;     // the end tag of an inline element does not close it
constexpr Traits block = 1U << 2U;       // ends a paragraph
constexpr Traits formatting = 1U << 3U;  // is opened again after a block has closed it
constexpr Traits scope = 1U << 4U;       // no end tag reaches out of it, but those of a table
constexpr Traits cell = 1U << 5U;        // formatting does not reach into it
constexpr Traits table = 1U << 6U;
constexpr Traits row_group = 1U << 7U;
constexpr Traits row = 1U << 8U;
constexpr Traits table_part = 1U << 9U;  // is ignored outside a table
constexpr Traits heading = 1U << 10U;
constexpr Traits item = 1U << 11U;          // of a list, which the next one ends
constexpr Traits foreign = 1U << 12U;       // its content is XML
constexpr Traits raw = 1U << 13U;           // its content is not markup
constexpr Traits breaks_words = 1U << 14U;  // any other tag, an invented one included, leaves a word whole
constexpr Traits not_displayed = 1U << 15U;
constexpr Traits may_hide = 1U << 16U;    // clients differ, or only some of its content shows
constexpr Traits leaves_xml = 1U << 17U;  // ends a foreign element
constexpr Traits inert = 1U << 18U;       // no tag of a table reaches out of it

}  // namespace trait

// `tag` is in lower case. An unknown one has no traits.
Traits traits_of(std::string_view tag);

}  // namespace junkd::html
