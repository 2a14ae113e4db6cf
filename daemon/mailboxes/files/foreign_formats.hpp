#pragma once

#include <optional>
#include <string_view>

namespace junkd {

constexpr std::string_view dbox_format =
    "in Dovecot's sdbox or mdbox format: use 'junkd train --mailboxes dovecot'";

// If these first bytes of a file show a store of mail that junkd cannot read from disk: what it is, and the
// way that works. The text fits after "FILE is ".
std::optional<std::string_view> foreign_format(std::string_view start);

}  // namespace junkd
