#include "daemon/doors/http/token.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/ascii.hpp"
#include "core/file.hpp"
#include "core/text_file.hpp"
#include "storage/as_owner.hpp"

namespace junkd::http {
namespace {

constexpr std::size_t min_token_length = 20;
constexpr std::size_t max_file_bytes = std::size_t{1} << 20;

std::string random_token() {
  std::array<unsigned char, 24> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) throw file_error("get random bytes for", "the token");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

}  // namespace

std::filesystem::path token_path(const std::filesystem::path& state) { return state / "console.token"; }

std::optional<std::string> read_token(const std::filesystem::path& state) {
  const AsOwner as_owner(state);
  const std::string path = token_path(state);
  if (access(path.c_str(), F_OK) != 0 && errno == ENOENT) return std::nullopt;
  const std::string text = read_text_file(path, max_file_bytes);
  const std::string_view token = ascii::trim(without_leading_blanks(text));
  if (token.empty()) return std::nullopt;
  if (token.size() < min_token_length ||
      !std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; })) {
    throw Error(Fault::config, fmt::format("{} must hold one word of at least {} ASCII characters; "
                                           "delete it and restart junkd to get a new token",
                                           path, min_token_length));
  }
  return std::string(token);
}

std::string ensure_token(const std::filesystem::path& state) {
  const AsOwner as_owner(state);
  if (auto token = read_token(state)) return *token;

  std::string token = random_token();
  const File draft(token_path(state) += ".new", O_WRONLY | O_CREAT | O_TRUNC, 0600);
  draft.write(token + '\n');
  rename_durably(draft, token_path(state));
  return token;
}

}  // namespace junkd::http
