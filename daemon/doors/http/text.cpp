#include "daemon/doors/http/text.hpp"

#include <glib.h>

#include <memory>

#include "core/error.hpp"

namespace junkd::http {
namespace {

std::string take(gchar* text) {
  const std::unique_ptr<gchar, decltype(&g_free)> owner(text, g_free);
  return text;
}

}  // namespace

std::string valid_utf8(std::string_view bytes) {
  return bytes.empty() ? "" : take(g_utf8_make_valid(bytes.data(), std::ssize(bytes)));
}

std::string folded(std::string_view text) { return take(g_utf8_casefold(valid_utf8(text).c_str(), -1)); }

std::string sha256_hex(std::string_view bytes) {
  return take(g_compute_checksum_for_data(G_CHECKSUM_SHA256, reinterpret_cast<const guchar*>(bytes.data()),
                                          bytes.size()));
}

std::string escape_for_url(const std::string& text) {
  return take(g_uri_escape_string(text.c_str(), nullptr, FALSE));
}

std::map<std::string, std::string, std::less<>> parse_query(std::string_view query) {
  std::map<std::string, std::string, std::less<>> parameters;
  if (query.empty()) return parameters;

  GUriParamsIter cursor;
  g_uri_params_iter_init(&cursor, query.data(), std::ssize(query), "&", G_URI_PARAMS_WWW_FORM);
  gchar* name = nullptr;
  gchar* value = nullptr;
  GError* failure = nullptr;
  while (g_uri_params_iter_next(&cursor, &name, &value, &failure)) {
    parameters.insert_or_assign(take(name), take(value));
  }
  if (failure) {
    const std::unique_ptr<GError, decltype(&g_error_free)> owner(failure, g_error_free);
    throw Error(Fault::usage, std::string("the query cannot be read: ") + failure->message);
  }
  return parameters;
}

}  // namespace junkd::http
