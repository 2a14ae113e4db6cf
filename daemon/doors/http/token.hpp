#pragma once

#include <filesystem>
#include <optional>
#include <string>

// The secret that opens the console and its API, kept in the state folder.
namespace junkd::http {

std::filesystem::path token_path(const std::filesystem::path& state);

// None if the file is missing or blank. Throws Error if it is unreadable, or holds a token too weak to use.
std::optional<std::string> read_token(const std::filesystem::path& state);

// Makes the token if there is none, readable only by this account. Throws Error.
std::string ensure_token(const std::filesystem::path& state);

}  // namespace junkd::http
