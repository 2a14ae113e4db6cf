#pragma once

#include <boost/json/array.hpp>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/per_label.hpp"

// An earlier filter's verdict, in a header that junkd does not know, tells sorted mail apart at a glance. A
// model leans on it, and misses new spam, which lacks it.
//
// Spam comes from everywhere, so apart from the standard headers its senders have none in common that good
// mail lacks. A header that a good part of it does share, or a word in one, was added here. The same holds
// for one on nearly all good mail. Leaving out an honest header by mistake costs little: the rest says much
// the same.
namespace junkd {

struct FilterMark {
  std::string header;                     // as first seen
  std::string word;                       // of its value; empty if it is the header's presence that tells
  PerLabel<std::optional<double>> share;  // of the messages that have it, if there were any of that class
};

// How many lessons of each class find_filter_marks() has use for. Spread them over all the mail.
constexpr std::size_t marks_sample_size = 300;

// The first 64 KiB of a lesson are enough. The classes may be trained in separate runs, so where one has too
// few lessons to compare, it is taken to lack the headers that the model, asked by `explain`, has never seen.
// Without `explain`, nothing is found then.
std::vector<FilterMark> find_filter_marks(const PerLabel<std::vector<std::string>>& lessons,
                                          const std::function<Explanation(std::string_view)>& explain = {});

// The message without those headers. Its identity stays the same.
std::string without_marks(std::string message, std::span<const FilterMark> marks);

// Whether the mark is a wrapper that a LessonBuffer has had to leave on. A few such lessons do no harm, but
// when they are most of the spam, the model learns that spam is what is wrapped. Skip them then.
bool mostly_wrapped(std::span<const std::string> spam);
constexpr std::string_view unproven_wrapper =
    "in a SpamAssassin report that a sender could have made: if these are your filter's, add --unwrap";

// For people, a line for each, and for scripts.
std::string describe(std::span<const FilterMark> marks);
boost::json::array to_json(std::span<const FilterMark> marks);

}  // namespace junkd
