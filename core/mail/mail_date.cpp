#include "core/mail/mail_date.hpp"

#include <gmime/gmime.h>

#include "core/mail/header_block.hpp"

namespace junkd {

std::optional<Time> parse_mail_date(std::string_view text) {
  constexpr std::size_t longest_date = 200;
  GDateTime* date = g_mime_utils_header_decode_date(unfolded(text.substr(0, longest_date)).c_str());
  if (date == nullptr) return std::nullopt;
  const Time time(std::chrono::seconds(g_date_time_to_unix(date)));
  g_date_time_unref(date);
  return time;
}

}  // namespace junkd
