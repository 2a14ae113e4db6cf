#pragma once

#include <string_view>

// Standard input and output without a buffer, for the commands that sit in a mail server's pipe.
// Both throw Error.
namespace junkd {

// Whatever has arrived, after waiting for at least a byte; empty at the end. It lasts until the next call.
std::string_view read_input();

void write_output(std::string_view bytes);

}  // namespace junkd
