#include "core/features/text_features.hpp"

#include "core/features/tokens.hpp"
#include "core/features/typography.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

// A long text is read at both ends, so that filler before the payload does not hide it.
constexpr std::size_t head_pairs = 550;
constexpr std::size_t tail_letters = 1000;

// Honest mail hides a line or two for the preview in a list of messages.
constexpr std::ptrdiff_t preview_letters = 150;

bool starts_letter(char c) { return is_alphanumeric(c) || (c & 0xC0) == 0xC0; }

// The end of `text` that holds about `letters` letters, from the start of a word or character.
std::string_view last_letters(std::string_view text, std::size_t letters) {
  auto begin = text.size();
  for (; begin > 0 && letters > 0; --begin) {
    if (starts_letter(text[begin - 1])) --letters;
  }
  text.remove_prefix(begin);
  if (begin > 0) take_while(text, is_alphanumeric);
  return text;
}

void add_text(FeatureSet& features, LinkFeatures& links, std::string_view text, bool is_shown) {
  const auto words = features.source(Field::words);
  const auto pairs = features.source(Field::pairs);
  WordScanner head(text);
  add_words(features, head, words, &pairs, head_pairs);
  const auto tail_text = last_letters(head.rest(), tail_letters);
  WordScanner tail(tail_text);
  add_words(features, tail, words, &pairs, features.room(Field::pairs));
  add_disguises(features, "text", head.disguises());
  add_disguises(features, "text", tail.disguises());
  links.add_written(text.substr(0, text.size() - head.rest().size()), is_shown);
  links.add_written(tail_text, is_shown);
  add_fragments(features, text);
  add_style(features, text);
}

}  // namespace

void add_text_features(FeatureSet& features, LinkFeatures& links, Texts texts) {
  // Faced with an empty page, a person turns to the plain alternative.
  const bool is_empty =
      !texts.shows_image && trim_blanks(texts.shown).empty() && trim_blanks(texts.doubtful).empty();
  if (is_empty) texts.shown.swap(texts.unshown);
  // Nobody sends an empty page, so junkd may have misread that one. And only laying a page out would tell
  // whether a long text that starts out of view stays there.
  const std::string& perhaps_seen = is_empty ? texts.hidden : texts.out_of_view;
  if (std::ranges::count_if(perhaps_seen, starts_letter) > preview_letters) texts.doubtful += perhaps_seen;

  add_text(features, links, texts.shown, true);
  features.add_doubtful({Field::words, Field::pairs, Field::fragments, Field::style},
                        [&] { add_text(features, links, texts.doubtful, false); });
  features.add(Field::structure, "words", magnitude_of(features.size(Field::words)));

  const auto hidden = features.source(Field::hidden);
  for (const std::string_view text : {std::string_view(texts.hidden), std::string_view(texts.unshown)}) {
    WordScanner scanner(text);
    add_words(features, scanner, hidden, nullptr, features.room(Field::hidden));
  }
}

}  // namespace junkd
