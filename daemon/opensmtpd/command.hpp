#pragma once

#include "daemon/settings/settings.hpp"

namespace junkd {

// `junkd opensmtpd`: speaks OpenSMTPD's filter protocol on standard input and output until that ends, and
// asks the daemon for each verdict. While the daemon is away, mail passes with the verdict `error`.
int run_opensmtpd(const Settings& settings);

}  // namespace junkd
