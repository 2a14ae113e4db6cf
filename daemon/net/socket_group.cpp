#include "daemon/net/socket_group.hpp"

#include <acl/libacl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

namespace junkd {
namespace {

template <typename T>
auto owned(T* part_of_list) {
  return std::unique_ptr<T, int (*)(void*)>(part_of_list, ::acl_free);
}

std::string entry_for(gid_t group) { return fmt::format("group:{}:rw-", group); }

}  // namespace

int open_to_group(const std::filesystem::path& file, gid_t group) {
  if (::lchown(file.c_str(), static_cast<uid_t>(-1), group) == 0) return 0;
  const std::string text = "user::rw-,group::---,mask::rw-,other::---," + entry_for(group);
  const auto list = owned(::acl_from_text(text.c_str()));
  return list && ::acl_set_file(file.c_str(), ACL_TYPE_ACCESS, list.get()) == 0 ? 0 : errno;
}

bool access_list_admits(const std::filesystem::path& file, gid_t group) {
  const auto list = owned(::acl_get_file(file.c_str(), ACL_TYPE_ACCESS));
  const auto text = owned(list ? ::acl_to_any_text(list.get(), nullptr, ',', TEXT_NUMERIC_IDS) : nullptr);
  return text && std::string_view(text.get()).find(entry_for(group)) != std::string_view::npos;
}

}  // namespace junkd
