#include "core/features/link_features.hpp"

#include "core/features/tokens.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

constexpr std::size_t max_scheme_size = 40;
constexpr std::size_t max_path_size = 100;
constexpr std::size_t max_path_words = 6;
constexpr std::size_t max_path_word_size = 16;
constexpr std::size_t most_waiting = 1000;
constexpr std::size_t max_base_size = 2048;

// The target in "5; url='target'".
std::string_view refresh_target(std::string_view content) {
  take_while(content, [](char c) { return is_blank(c) || is_digit(c) || c == '.' || c == ';' || c == ','; });
  if (ascii::starts_with_ignoring_case(content, "url")) take_until(content, '=');
  return ascii::trim(content, " \t\r\n'\"");
}

// Text in other scripts follows a link without a space, so only its host may hold more than ASCII.
std::string_view take_written_link(std::string_view& text) {
  const auto whole = text;
  const auto in_link = [](char c) {
    return c > ' ' && c < '\x7F' && std::string_view(">\"),<").find(c) == std::string_view::npos;
  };
  take_while(text, [](char c) { return is_letter(c) || c == ':'; });
  take_while(text, [](char c) { return c == '/' || c == '\\'; });
  auto after_host = text;
  const auto host =
      take_while(after_host, [&](char c) { return (in_link(c) || (c & 0x80) != 0) && c != '/'; });
  if (is_ascii(host) || is_letter(host.back()) || has_public_suffix(read_url(host).host)) text = after_host;
  take_while(text, in_link);
  return whole.substr(0, whole.size() - text.size());
}

}  // namespace

void LinkFeatures::add_element(std::string_view tag, std::span<const html::Attribute> attributes,
                               std::string_view base, bool is_shown) {
  if (base = base.substr(0, max_base_size); base != base_link_) base_ = read_url(base_link_ = base);
  const Url* const from = base_.scheme.empty() || base_.host.empty() ? nullptr : &base_;
  const auto refreshes = [](const html::Attribute& it) {
    return it.name == "http-equiv" && ascii::equal_ignoring_case(trim_blanks(it.value), "refresh");
  };
  const bool is_refresh = tag == "meta" && std::ranges::any_of(attributes, refreshes);
  for (const auto& [name, value] : attributes) {
    if (name == "href" || name == "action" || name == "xlink:href" || name == "formaction")
      add("link", value, from, is_shown);
    if (name == "src") add("image", value, from, is_shown);
    if (name == "content" && is_refresh) add("link", refresh_target(value), from, is_shown);
  }
}

void LinkFeatures::add_written(std::string_view text, bool is_shown) {
  for (auto at = text.find(':'); at != std::string_view::npos; at = text.find(':')) {
    auto begin = at;
    while (begin > 0 && is_letter(text[begin - 1])) --begin;
    const auto scheme = text.substr(begin, at - begin);
    const bool is_web =
        ascii::equal_ignoring_case(scheme, "http") || ascii::equal_ignoring_case(scheme, "https");
    const bool is_link =
        text.substr(at).starts_with("://") || (is_web && at + 1 < text.size() && !is_blank(text[at + 1]));
    text.remove_prefix(is_link ? begin : at + 1);
    if (is_link) add("link", take_written_link(text), nullptr, is_shown);
  }
}

void LinkFeatures::finish() {
  features_.add_doubtful({Field::links}, [&] {
    for (const auto& [label, url] : doubtful_) add_now(label, url);
  });
}

void LinkFeatures::add(std::string_view label, std::string_view link, const Url* base, bool is_shown) {
  if (is_shown ? features_.room(Field::links) == 0 : doubtful_.size() >= most_waiting) return;
  Url url = read_url(link, base);
  if (label == "link") {
    for (const std::string& target : links_inside(url.rest)) add_later(label, read_url(target));
  }
  is_shown ? add_now(label, url) : add_later(label, std::move(url));
}

void LinkFeatures::add_later(std::string_view label, Url url) {
  if (doubtful_.size() < most_waiting) doubtful_.emplace_back(label, std::move(url));
}

void LinkFeatures::add_now(std::string_view label, const Url& url) {
  const auto source = features_.source(Field::links, label);
  if (!url.scheme.empty()) features_.add(source, url.scheme.substr(0, max_scheme_size) + ':');
  if (url.has_user) features_.add(source, "(user name)");
  if (url.has_escaped_host) features_.add(source, "(escaped host)");
  if (url.has_port) features_.add(source, "(port)");
  if (!url.host.empty() && is_digit(url.host.back())) features_.add(source, "(numeric host)");
  add_host(features_, source, url.host);
  // Under a suffix such as s3.amazonaws.com, the owner lies deeper than the levels of a host.
  if (std::ranges::count(url.host, '.') > 3 && !is_digit(url.host.back()))
    add_host(features_, source, registered_domain(url.host));

  const auto path = features_.source(Field::links, "path");
  auto rest = std::string_view(url.rest).substr(0, max_path_size);
  for (std::size_t i = 0; i < max_path_words && !rest.empty(); ++i) {
    const auto word = take_next(rest, is_alphanumeric);
    if (!word.empty() && word.size() <= max_path_word_size) features_.add(path, word);
  }
}

}  // namespace junkd
