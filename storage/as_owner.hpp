#pragma once

#include <sys/types.h>

#include <filesystem>
#include <vector>

namespace junkd {

// While it lives, root's thread reaches files with no more rights than the owner of `folder` has, and what it
// makes is theirs. A link that they have put there then leads nowhere that they could not go themselves.
// A thread started meanwhile stays that way for good; other threads, and the credentials that sockets show,
// do not change. It does nothing for other accounts, within another AsOwner, or if the folder is root's or
// missing.
class AsOwner {
 public:
  // Throws Error if the system does not let root do this.
  explicit AsOwner(const std::filesystem::path& folder);
  AsOwner(const AsOwner&) = delete;
  AsOwner& operator=(const AsOwner&) = delete;
  ~AsOwner();

 private:
  void return_to_root() const;

  bool acting_ = false;
  std::vector<gid_t> own_groups_;
};

// The account as which this thread reaches files.
uid_t acting_account();

}  // namespace junkd
