#include "core/html/tags.hpp"

#include <array>
#include <unordered_map>

#include "core/mail/text_search.hpp"

namespace junkd::html {
namespace {

using namespace trait;

constexpr auto tags_by_traits = std::to_array<std::pair<Traits, std::string_view>>({
    {empty,
     "area base basefont bgsound br col colgroup embed frame frameset head hr image img input keygen link "
     "meta "
     "param source track wbr"},
    {special | block | breaks_words,
     "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure "
     "footer "
     "form h1 h2 h3 h4 h5 h6 header hgroup hr li listing main menu nav ol p plaintext pre search section "
     "summary "
     "table ul xmp"},
    {special, "button"},
    {formatting, "a b big code em font i nobr s small strike strong tt u"},
    {special | scope, "desc foreignobject html noscript select table"},
    {special | scope | cell, "applet caption marquee object td template th"},
    {table, "table"},
    {special | row_group, "tbody tfoot thead"},
    {special | row, "tr"},
    {table_part, "caption tbody td tfoot th thead tr"},
    {heading, "h1 h2 h3 h4 h5 h6"},
    {item, "dd dt li"},
    {foreign, "math svg"},
    {leaves_xml,
     "b big blockquote br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 hr i img li listing menu meta "
     "nobr "
     "ol p pre ruby s small span strike strong sub sup table tt u ul var"},
    {inert, "template"},
    {raw, "iframe noembed noframes plaintext script style textarea title xmp"},
    {breaks_words, "body br button caption img input option select td text textarea th title tr"},
    {not_displayed | may_hide, "datalist noembed rp script style template title"},
    {may_hide,
     "applet audio canvas dialog iframe marquee math meter noframes noscript object progress select svg "
     "textarea video"},
});

}  // namespace

Traits traits_of(std::string_view tag) {
  static const auto known = [] {
    std::unordered_map<std::string_view, Traits> all;
    for (auto [traits, tags] : tags_by_traits) {
      while (!tags.empty()) all[take_until(tags, ' ')] |= traits;
    }
    return all;
  }();
  const auto found = known.find(tag);
  return found == known.end() ? 0 : found->second;
}

}  // namespace junkd::html
