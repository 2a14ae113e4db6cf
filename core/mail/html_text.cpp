#include "core/mail/html_text.hpp"

#include <libxml/HTMLparser.h>

#include <array>
#include <cstring>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "core/mail/html_shorthand.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

// libxml2's time grows with the square of both. Past either, parsing starts afresh where it was.
constexpr std::size_t max_depth = 256;
constexpr int max_attributes = 64;
constexpr std::size_t feed_size = 2048;  // how often the attributes are counted

std::string_view view_of(const xmlChar* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

std::string_view view_of(const xmlChar* text, std::size_t size) {
  return {reinterpret_cast<const char*>(text), size};
}

// Any other tag, an invented one included, leaves a word whole.
bool breaks_words(std::string_view tag) {
  static constexpr auto tags = std::to_array<std::string_view>(
      {"address",  "article", "aside",  "blockquote", "body",   "br",      "button", "caption", "center",
       "dd",       "div",     "dl",     "dt",         "footer", "form",    "h1",     "h2",      "h3",
       "h4",       "h5",      "h6",     "header",     "hr",     "img",     "input",  "li",      "main",
       "nav",      "ol",      "option", "p",          "pre",    "section", "select", "table",   "td",
       "textarea", "th",      "title",  "tr",         "ul"});
  return std::ranges::any_of(tags, [&](auto known) { return known[0] == tag[0] && known == tag; });
}

// Where libxml2, which reads HTML 4, would see another text than a browser does: it takes an empty comment
// for the start of one, lacks the newer invisible entities, and lets "/>" and "</body>" close a hiding
// element.
constexpr auto rewrites =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"<!-->", "<!---->"},
                                                                  {"<!--->", "<!---->"},
                                                                  {"/>", " >"},
                                                                  {"</body", "<!body"},
                                                                  {"</html", "<!html"},
                                                                  {"&ZeroWidthSpace;", "&zwj;"},
                                                                  {"&NoBreak;", "&zwj;"},
                                                                  {"&InvisibleTimes;", "&zwj;"},
                                                                  {"&InvisibleComma;", "&zwj;"},
                                                                  {"&NegativeThinSpace;", "&zwj;"}});

std::string as_html4(std::string_view html) {
  const std::string original(html);
  std::string text;
  text.reserve(original.size());
  const char* copied_to = original.c_str();
  for (const char* at = copied_to; (at = std::strpbrk(at, "</&")) != nullptr;) {
    const std::string_view rest(at, original.c_str() + original.size());
    const auto* rewrite = std::ranges::find_if(rewrites, [&](const auto& pair) {
      return pair.first[1] == at[1] && ascii::starts_with_ignoring_case(rest, pair.first);
    });
    if (rewrite == rewrites.end()) {
      ++at;
      continue;
    }
    text.append(copied_to, at - copied_to).append(rewrite->second);
    copied_to = at += rewrite->first.size();
  }
  text += copied_to;
  return text;
}

class HtmlWalk {
 public:
  HtmlWalk(std::string_view html, HtmlListener& listener) : shorthand_(as_html4(html)), listener_(listener) {}

  void run() {
    while (!unread_.empty()) parse();
  }

 private:
  // Exceptions must not unwind through C.
  template <auto method, typename... Arguments>
  static void relay(void* context, Arguments... arguments) {
    auto& walk = *static_cast<HtmlWalk*>(static_cast<htmlParserCtxt*>(context)->_private);
    try {
      if (!walk.failure_) (walk.*method)(arguments...);
    } catch (...) {
      walk.failure_ = std::current_exception();
    }
  }

  void parse() {
    const std::unique_ptr<htmlParserCtxt, decltype(&htmlFreeParserCtxt)> parser(htmlNewParserCtxt(),
                                                                                htmlFreeParserCtxt);
    if (!parser) throw std::bad_alloc();
    parser_ = parser.get();
    parser->_private = this;
    auto& handlers = *parser->sax;
    handlers = {};
    handlers.startElement = relay<&HtmlWalk::start_element>;
    handlers.endElement = relay<&HtmlWalk::end_element>;
    handlers.characters = relay<&HtmlWalk::characters>;
    handlers.ignorableWhitespace = relay<&HtmlWalk::characters>;
    handlers.cdataBlock = relay<&HtmlWalk::raw_text>;
    handlers.comment = relay<&HtmlWalk::comment>;

    open_.assign(1, {});
    fed_ = 0;
    tangled_ = false;
    constexpr int options =
        HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC;
    htmlCtxtReadIO(parser_, feed, nullptr, this, nullptr, "UTF-8", options);
    if (failure_) std::rethrow_exception(failure_);
    unread_.remove_prefix(fed_ == 0 ? unread_.size() : fed_);
    if (tangled_) listener_.oddity("tangled");
  }

  // Ends the input early, between two characters, once the document is too tangled.
  static int feed(void* context, char* buffer, int room) {
    auto& walk = *static_cast<HtmlWalk*>(context);
    walk.tangled_ =
        walk.tangled_ || walk.open_.size() > max_depth || walk.parser_->maxatts > 4 * max_attributes;
    if (walk.tangled_) return 0;
    const auto rest = walk.unread_.substr(walk.fed_);
    auto size = std::min({rest.size(), feed_size, static_cast<std::size_t>(room)});
    while (size < rest.size() && size > 1 && (rest[size] & 0xC0) == 0x80) --size;
    walk.fed_ += rest.copy(buffer, size);
    return static_cast<int>(size);
  }

  void start_element(const xmlChar* name, const xmlChar** pairs) {
    const auto tag = view_of(name);
    attributes_.clear();
    std::string_view style;
    std::string_view classes;
    std::string_view id;
    Declarations declared;
    for (; pairs != nullptr && pairs[0] != nullptr; pairs += 2) {
      if (values_.size() == attributes_.size()) values_.emplace_back();
      const auto value = shorthand_.expand(view_of(pairs[1]), values_[attributes_.size()]);
      const auto& attribute = attributes_.emplace_back(HtmlAttribute{view_of(pairs[0]), value});
      if (attribute.name == "style") style = attribute.value;
      if (attribute.name == "class") classes = attribute.value;
      if (attribute.name == "id") id = attribute.value;
      declared.read_attribute(tag, attribute.name, attribute.value);
    }
    if (tag == "template") declared.displayed = false;
    sheet_.apply(tag, classes, id, declared);
    declared.read(style);
    // These have no content, which libxml2 does not know.
    if (tag == "wbr" || tag == "source" || tag == "track" || tag == "embed") declared = {};

    auto appearance = open_.back().appearance.child(declared);
    if (tag == "title") appearance.removed = Hiding::title;
    open_.push_back({appearance, appearance.hiding(), breaks_words(tag)});
    listener_.element(tag, attributes_);
    pass_markup();
  }

  void end_element(const xmlChar* name) {
    if (view_of(name) == "style") sheet_.read(css_);
    css_.clear();
    pass_markup();
    if (open_.size() > 1) open_.pop_back();
  }

  void comment(const xmlChar* /*text*/) { after_markup_ = true; }

  void pass_markup() {
    after_markup_ = true;
    const auto& element = open_.back();
    if (!element.breaks_words) return;
    // An element that is not laid out breaks nothing on screen, but a tiny or white one does.
    if (element.appearance.removed == Hiding::none && element.hiding != Hiding::none) show(" ", Hiding::none);
    show(" ", element.hiding);
  }

  void characters(const xmlChar* text, int size) {
    for (auto rest = view_of(text, size); !rest.empty();)
      show(shorthand_.take_expanded(rest), open_.back().hiding);
  }

  void raw_text(const xmlChar* text, int size) {
    for (auto rest = view_of(text, size); !rest.empty();) css_ += shorthand_.take_expanded(rest);
  }

  void show(std::string_view piece, Hiding hiding) {
    if (hiding == Hiding::none) {
      if (after_markup_ && in_word_ && is_letter(piece.front())) listener_.oddity("split-word");
      in_word_ = is_letter(piece.back());
      after_markup_ = false;
    }
    listener_.text(piece, hiding);
  }

  struct Element {
    Appearance appearance;
    Hiding hiding = Hiding::none;
    bool breaks_words = false;
  };

  const HtmlShorthand shorthand_;
  std::string_view unread_ = shorthand_.shortened();
  HtmlListener& listener_;
  htmlParserCtxt* parser_ = nullptr;
  std::size_t fed_ = 0;
  bool tangled_ = false;
  std::exception_ptr failure_;

  std::vector<Element> open_;
  std::vector<HtmlAttribute> attributes_;
  std::deque<std::string> values_;  // room for the attributes' values
  StyleSheet sheet_;
  std::string css_;
  bool in_word_ = false;
  bool after_markup_ = false;
};

}  // namespace

void read_html(std::string_view html, HtmlListener& listener) {
  static std::once_flag once;
  std::call_once(once, xmlInitParser);
  HtmlWalk(html, listener).run();
}

}  // namespace junkd
