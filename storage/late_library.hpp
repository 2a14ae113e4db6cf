#pragma once

#include <dlfcn.h>

#include "core/error.hpp"

// libpq and libcurl each bring twenty more libraries, and linking one would add half again to the time that
// every command takes to start. So they are loaded when they are first needed.
namespace junkd {

inline void* late_function(const char* library, const char* name, const char* if_missing) {
  void* const loaded = ::dlopen(library, RTLD_NOW | RTLD_LOCAL);
  void* const function = loaded == nullptr ? nullptr : ::dlsym(loaded, name);
  if (function == nullptr) throw Error(Fault::config, if_missing);
  return function;
}

}  // namespace junkd

// The function `name`, with the type that its header declares. Throws Error with the text `if_missing`.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is an identifier
#define LATE_FUNCTION(library, name, if_missing)                                               \
  [] {                                                                                         \
    static const auto function =                                                               \
        reinterpret_cast<decltype(&name)>(::junkd::late_function(library, #name, if_missing)); \
    return function;                                                                           \
  }()
// NOLINTEND(bugprone-macro-parentheses)
