#pragma once

#include <span>
#include <string_view>

namespace junkd::http {

struct PageFile {
  std::string_view name;
  std::string_view content_type;
  std::string_view text;
};

// The files of page/, which page.cmake compiles in.
std::span<const PageFile> page_files();

}  // namespace junkd::http
