#pragma once

#include <string>
#include <string_view>

namespace junkd::imap {

struct Address {
  std::string user;
  std::string server;  // HOST or HOST:PORT

  // imaps://USER@HOST[:PORT], where USER may hold an @ and percent-encoded bytes. Throws Error, whose text
  // never repeats `url`: there may be a password in it.
  static Address parse(std::string_view url);
};

// The one line of a file, with any spaces in it. Throws Error, which says no more than `file_name`.
std::string password_in(std::string_view text, const std::string& file_name);

}  // namespace junkd::imap
