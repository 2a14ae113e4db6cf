#include "storage/as_owner.hpp"

#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"

namespace junkd {
namespace {

// The primary group comes first.
std::vector<gid_t> groups_of(uid_t uid) {
  constexpr gid_t no_group = 65'534;
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> storage{};
  ::getpwuid_r(uid, &entry, storage.data(), storage.size(), &found);
  if (found == nullptr) return {no_group};
  int count = 1024;
  std::vector<gid_t> groups(count);
  ::getgrouplist(found->pw_name, found->pw_gid, groups.data(), &count);
  groups.resize(std::min<std::size_t>(count, groups.size()));
  return groups;
}

// The C library's setgroups() would change every thread.
bool set_groups_of_this_thread(const std::vector<gid_t>& groups) {
#ifdef SYS_setgroups32
  return ::syscall(SYS_setgroups32, groups.size(), groups.data()) == 0;
#else
  return ::syscall(SYS_setgroups, groups.size(), groups.data()) == 0;
#endif
}

}  // namespace

uid_t acting_account() {
  // A sandbox may forbid even asking, and only root can have changed it.
  if (::geteuid() != 0) return ::geteuid();
  const int acting = ::setfsuid(static_cast<uid_t>(-1));
  return acting == -1 ? 0 : static_cast<uid_t>(acting);
}

AsOwner::AsOwner(const std::filesystem::path& folder) {
  struct stat status{};
  if (acting_account() != 0 || ::stat(folder.c_str(), &status) != 0 || status.st_uid == 0) return;
  own_groups_.resize(::getgroups(0, nullptr));
  own_groups_.resize(::getgroups(static_cast<int>(own_groups_.size()), own_groups_.data()));

  const std::vector<gid_t> groups = groups_of(status.st_uid);
  const bool has_groups = set_groups_of_this_thread(groups);
  ::setfsgid(groups.front());
  ::setfsuid(status.st_uid);
  acting_ = has_groups && acting_account() == status.st_uid;
  if (acting_) return;
  return_to_root();
  throw Error(
      Fault::not_permitted,
      fmt::format("root may not act as the owner of {} here: run this as that account", folder.native()));
}

AsOwner::~AsOwner() {
  if (acting_) return_to_root();
}

void AsOwner::return_to_root() const {
  ::setfsuid(0);
  ::setfsgid(::getegid());
  set_groups_of_this_thread(own_groups_);
}

}  // namespace junkd
