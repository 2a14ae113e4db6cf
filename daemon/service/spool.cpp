#include "daemon/service/spool.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "core/file.hpp"
#include "daemon/service/caller.hpp"
#include "daemon/service/spool_quota.hpp"
#include "daemon/service/waiting.hpp"
#include "storage/as_owner.hpp"
#include "storage/backup.hpp"
#include "storage/codec.hpp"

namespace junkd {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

// A released format: this line, then the time, the user, the label and the message.
constexpr std::string_view signature = "junkd feedback 1\n";
constexpr std::size_t largest_file = 4U << 20U;
constexpr std::size_t files_at_once = 64;
constexpr auto period = 2s;
constexpr auto first_pass_patience = 500ms;

TeachRequest read_feedback(const fs::path& path, const Service& service) {
  const File file(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  struct stat status{};
  // A hard link would borrow another account's ownership.
  const bool plain =
      ::fstat(file.descriptor(), &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1;
  std::string bytes;
  if (!plain || file.read(bytes, largest_file + 1) > largest_file || !bytes.starts_with(signature)) {
    throw Error(Fault::protocol, "it is not feedback that junkd wrote");
  }
  TeachRequest request;
  TeachRequest::Item& item = request.items.emplace_back();
  codec::Decoder(std::string_view(bytes).substr(signature.size()))(request.given_at.emplace(), request.user,
                                                                   item.label, item.message);
  Caller(status.st_uid, service).sign(request);
  return request;
}

std::vector<fs::path> files_in(const fs::path& spool, std::string_view extension) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(spool)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  return files;
}

}  // namespace

void spool_feedback(const StateFolder& state, const TeachRequest::Item& item, const std::string& user) {
  // The daemon must be able to read the file, so only the secrecy of its name keeps other accounts out.
  std::random_device entropy;
  const Time now = time_now();
  const std::string name = fmt::format("{:017}-{:08x}{:08x}{:08x}{:08x}", now.time_since_epoch().count(),
                                       entropy(), entropy(), entropy(), entropy());
  const fs::path draft = state.spool() / (name + std::string(draft_extension));
  const std::string bytes = std::string(signature) + codec::encode(now, user, item.label, item.message);
  std::optional<AsOwner> as_owner(std::in_place, state.path());
  const File file = create_within_quota(draft, bytes.size(), user);
  try {
    file.write(bytes);
    if (::fchmod(file.descriptor(), 0644) != 0) throw file_error("set the mode of", draft);
    rename_durably(file, fs::path(draft).replace_extension(feedback_extension));
  } catch (const Error&) {
    ::unlink(draft.c_str());
    throw;
  }
  // Root's feedback must bear root's credential, and failing that bears the owner's.
  as_owner.reset();
  std::ignore = ::fchown(file.descriptor(), ::geteuid(), static_cast<gid_t>(-1));
}

std::string spool_problem(const StateFolder& state, bool for_daemon) {
  const AsOwner as_owner(state.path());
  const fs::path spool = state.spool() / "";
  struct stat status{};
  if (::stat(spool.c_str(), &status) != 0 ||
      ::faccessat(AT_FDCWD, spool.c_str(), R_OK | W_OK | X_OK, AT_EACCESS) != 0)
    return errno == ENOENT && !for_daemon ? "" : file_error("use the spool", state.spool()).what();
  const bool may_remove =
      (status.st_mode & S_ISVTX) == 0 || acting_account() == 0 || acting_account() == status.st_uid;
  return may_remove
             ? ""
             : fmt::format("cannot use the spool {}: it belongs to another account", state.spool().native());
}

SpoolReader::SpoolReader(Service& service) : service_(service) {
  const std::future<void> first_pass = first_pass_.get_future();
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  first_pass.wait_for(first_pass_patience);
}

void SpoolReader::run(const std::stop_token& stop) {
  for (bool first = true; !stop.stop_requested(); first = false) {
    try {
      make_round(stop);
      problem_.clear();
    } catch (const std::exception& error) {
      if (std::exchange(problem_, error.what()) != error.what()) spdlog::error("{}", problem_);
    }
    if (first) first_pass_.set_value();
    rest(period, stop);
  }
}

void SpoolReader::make_round(const std::stop_token& stop) {
  const auto previous = std::exchange(settings_, service_.settings());
  if (previous != settings_) refused_.clear();
  const StateFolder state(settings_->state);
  const AsOwner as_owner(state.path());
  remove_abandoned_copies(state.staged_restore());
  state.make_spool();
  if (const std::string problem = spool_problem(state, true); !problem.empty())
    throw Error(Fault::io, problem);

  std::vector<fs::path> waiting = files_in(state.spool(), feedback_extension);
  std::erase_if(waiting, [&](const fs::path& file) { return refused_.contains(file); });
  std::ranges::sort(waiting);
  learn(waiting, stop);

  std::ranges::for_each(files_in(state.spool(), draft_extension), remove_if_abandoned);
  if (!files_in(state.spool(), feedback_extension).empty()) return;
  for (const fs::path& tally : files_in(state.spool(), tally_extension)) ::unlink(tally.c_str());
}

void SpoolReader::learn(std::span<const fs::path> files, const std::stop_token& stop) {
  bool database_works = service_.status().problem.empty();
  for (std::span left = files; !left.empty() && database_works && !stop.stop_requested();) {
    std::vector<fs::path> taken;
    std::vector<TeachRequest> requests;
    for (; !left.empty() && taken.size() < files_at_once; left = left.subspan(1)) {
      try {
        requests.push_back(read_feedback(left.front(), service_));
        taken.push_back(left.front());
      } catch (const Error& error) {
        if (error.fault() != Fault::io) refuse(left.front(), error);
      }
    }
    const std::vector<TeachReport> reports = teach_and_wait(service_, std::move(requests));
    for (std::size_t i = 0; i < taken.size(); ++i) {
      const fs::path& file = taken[i];
      const std::optional<Error>& failure = reports[i].failure;
      if (!failure) {
        if (::unlink(file.c_str()) != 0)
          refuse(file, Error(Fault::io, "it is learnt, but cannot be removed"));
      } else if (failure->fault() == Fault::usage) {
        refuse(file, *failure);
      } else {
        database_works = false;
      }
    }
  }
}

void SpoolReader::refuse(const fs::path& file, const Error& why) {
  // The rest of the name is the secret that guards the mail in it.
  constexpr std::size_t time_digits = 17;
  spdlog::warn("leaving {}... in the spool: {}", file.filename().native().substr(0, time_digits), why.what());
  refused_.insert(file);
}

}  // namespace junkd
