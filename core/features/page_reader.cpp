#include "core/features/page_reader.hpp"

#include <utility>

#include "core/css/cascade.hpp"
#include "core/mail/bidi.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

using css::Sight;
using Kind = html::Step::Kind;

std::string_view base_of(const html::Tree& tree) {
  for (const html::Step& step : tree.steps()) {
    const html::Element& element = tree.element(step.element);
    if (element.tag != "base") continue;
    if (const auto target = tree.attribute(element, "href")) return *target;
  }
  return {};
}

class PageWalk {
 public:
  PageWalk(std::string_view document, PageListener& listener)
      : tree_(document), cascade_(tree_, document.size()), listener_(listener) {}

  void run() {
    for (const html::Step& step : tree_.steps()) {
      const html::Element& element = tree_.element(step.element);
      if (step.kind == Kind::tangled) cascade_.give_up();
      if (step.kind == Kind::text) read_text(element, step.text);
      if (step.kind == Kind::start) start(element);
      if (step.kind == Kind::end || (step.kind == Kind::start && !element.implied)) pass_tag(element);
      if (step.kind != Kind::text) after_markup_ = true;
    }
    end_paragraph();
    if (cascade_.has_given_up()) listener_.oddity("tangled");
  }

 private:
  void start(const html::Element& element) {
    cascade_.enter(element);
    if (element.implied) return;
    listener_.element(element.tag, tree_.attributes_of(element), sight_of_box(element), base_);
  }

  // The size and colour of its text say nothing of a picture in it.
  [[nodiscard]] Sight sight_of_box(const html::Element& element) const {
    const css::Look& look = cascade_.look_of(element);
    const bool is_there = (look.presence * look.in_view * look.style[css::visible]).low > 0;
    return is_there && look.style[css::strange].high == 0 && !cascade_.has_given_up() ? Sight::shown
                                                                                      : Sight::doubtful;
  }

  // An element that is not laid out breaks nothing on screen, but a tiny or white one does.
  void pass_tag(const html::Element& element) {
    if (!element.is(html::trait::breaks_words)) return;
    const Sight sight = cascade_.sight_of_text_in(element);
    if (css::is_hidden(last_hiding_)) listener_.text(" ", std::exchange(last_hiding_, Sight::shown));
    const css::Look& look = cascade_.look_of(element);
    if (css::is_hidden(sight) && (look.presence.high == 0 || look.in_view.high == 0)) return;
    paragraph_ += ' ';
    end_paragraph();
  }

  void read_text(const html::Element& element, std::string_view text) {
    if (element.tag == "script") return listener_.script(text);
    if (element.tag == "style") return;
    const Sight sight = cascade_.sight_of_text_in(element);
    if (css::is_hidden(sight)) return listener_.text(text, last_hiding_ = sight);

    if (std::exchange(after_markup_, false) && !paragraph_.empty() && is_letter(paragraph_.back()) &&
        is_letter(text.front())) {
      listener_.oddity("split-word");
    }
    const auto begin = paragraph_.size();
    const css::Style& style = cascade_.look_of(element).style;
    if ((style[css::overrides_direction] * style[css::right_to_left]).low > 0) {
      paragraph_.append(right_to_left_override).append(text).append(end_of_override);
    } else {
      paragraph_ += text;
      if (style[css::overrides_direction].high > 0)
        add_other_reading(std::string(right_to_left_override).append(text));
    }
    if (sight == Sight::doubtful && !trim_blanks(text).empty())
      doubts_.emplace_back(begin, paragraph_.size());
  }

  // For where junkd cannot tell which way round a text is shown.
  void add_other_reading(std::string text) {
    listener_.text(in_reading_order(std::move(text)) + ' ', Sight::doubtful);
  }

  void end_paragraph() {
    if (has_override(paragraph_)) {
      // In preformatted text, the end of a line ends an override.
      if (trim_blanks(paragraph_).find('\n') != std::string_view::npos) add_other_reading(paragraph_);
      std::ranges::replace_if(paragraph_, is_blank, ' ');
      paragraph_ = in_reading_order(std::move(paragraph_)) + ' ';
      if (!doubts_.empty()) doubts_.assign(1, {0, paragraph_.size()});
    }
    const std::string_view paragraph = paragraph_;
    std::size_t done = 0;
    for (auto [begin, end] : doubts_) {
      if (end <= done) continue;
      for (begin = std::max(begin, done);
           begin > done && !is_blank(paragraph[begin]) && !is_blank(paragraph[begin - 1]);)
        --begin;
      while (end < paragraph.size() && !is_blank(paragraph[end - 1])) ++end;
      listener_.text(paragraph.substr(done, begin - done), Sight::shown);
      if (begin > done && !is_blank(paragraph[begin - 1])) listener_.text(" ", Sight::shown);
      listener_.text(paragraph.substr(begin, end - begin), Sight::doubtful);
      done = end;
    }
    listener_.text(paragraph.substr(done), Sight::shown);
    paragraph_.clear();
    doubts_.clear();
  }

  const html::Tree tree_;
  css::Cascade cascade_;
  const std::string_view base_ = base_of(tree_);
  PageListener& listener_;
  std::string paragraph_;                                    // all that is not hidden
  std::vector<std::pair<std::size_t, std::size_t>> doubts_;  // where in it
  bool after_markup_ = false;
  Sight last_hiding_ = Sight::shown;  // of hidden text since the last break
};

}  // namespace

void read_page(std::string_view document, PageListener& listener) { PageWalk(document, listener).run(); }

}  // namespace junkd
