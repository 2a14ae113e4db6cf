#include "daemon/http/token.hpp"

#include <fmt/format.h>
#include <glib.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <memory>
#include <system_error>

#include "core/ascii.hpp"
#include "core/error.hpp"

namespace junkd::http {
namespace {

constexpr std::size_t min_token_length = 20;

std::string last_error() { return std::generic_category().message(errno); }

std::string random_token() {
  std::array<unsigned char, 24> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) {
    throw Error(Fault::system, "no random bytes for the console's token: " + last_error());
  }
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

}  // namespace

std::filesystem::path token_path(const std::filesystem::path& state) { return state / "console.token"; }

std::optional<std::string> read_token(const std::filesystem::path& state) {
  const std::string path = token_path(state);
  std::ifstream file(path);
  if (!file) {
    if (errno == ENOENT) return std::nullopt;
    throw Error(
        errno == EACCES ? Fault::not_permitted : Fault::io,
        fmt::format("cannot read {}: {}; it is for root and the daemon's account", path, last_error()));
  }
  std::string text;
  std::getline(file, text, '\0');
  const std::string_view token = ascii::trim(text, " \t\r\n\xEF\xBB\xBF");  // with a byte-order mark's bytes
  if (token.empty() && file.eof()) return std::nullopt;
  if (token.size() < min_token_length ||
      !std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; })) {
    throw Error(Fault::config, fmt::format("{} must hold one word of at least {} ASCII characters; "
                                           "delete it and restart junkd to get a new token",
                                           path, min_token_length));
  }
  return std::string(token);
}

std::string ensure_token(const std::filesystem::path& state) {
  if (auto token = read_token(state)) return *token;

  const std::filesystem::path path = token_path(state);
  std::error_code ignored;
  std::filesystem::remove(path, ignored);  // a blank file would pass on its permissions
  std::string token = random_token();
  GError* failure = nullptr;
  if (!g_file_set_contents_full(path.c_str(), (token + '\n').c_str(), -1, G_FILE_SET_CONTENTS_CONSISTENT,
                                0600, &failure)) {
    const std::unique_ptr<GError, decltype(&g_error_free)> owner(failure, g_error_free);
    throw Error(Fault::cannot_create, fmt::format("cannot save the console's token: {}", failure->message));
  }
  return token;
}

}  // namespace junkd::http
