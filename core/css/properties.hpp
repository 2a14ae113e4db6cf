#pragma once

#include <string_view>
#include <vector>

#include "core/css/style.hpp"

namespace junkd::css {

using Declarations = std::vector<Declaration>;

// Appends what one property with this value means; nothing if it can neither hide text nor bring it back.
// A property that is not known to be harmless makes the style `strange`. `name` is in lower case.
void declare(std::string_view name, std::string_view value, Declarations& declarations);

// Appends what "name: value" means, with or without "!important". Browsers ignore any other form.
void read_declaration(std::string_view text, Declarations& declarations);

// The same for each declaration of a style attribute.
void read_declarations(std::string_view text, Declarations& declarations);

}  // namespace junkd::css
