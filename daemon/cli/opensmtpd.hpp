#pragma once

#include <functional>

#include "daemon/settings/settings.hpp"

namespace junkd {

// `junkd opensmtpd`: speaks OpenSMTPD's filter protocol on standard input and output until that ends, and
// asks the daemon for each verdict. While the daemon is away or the settings are bad, mail passes with the
// verdict `error`: smtpd would end if its filter did.
int run_opensmtpd(const std::function<Settings()>& load_settings);

}  // namespace junkd
