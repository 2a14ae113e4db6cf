#include "daemon/service/spool.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <random>
#include <span>

#include "core/file.hpp"
#include "daemon/service/caller.hpp"
#include "daemon/service/waiting.hpp"
#include "storage/codec.hpp"
#include "storage/state_folder.hpp"

namespace junkd {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

// A released format: this line, then the time, the user, the label and the message.
constexpr std::string_view signature = "junkd feedback 1\n";
constexpr std::string_view extension = ".feedback";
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

}  // namespace

void spool_feedback(const fs::path& spool, const TeachRequest::Item& item, const std::string& user) {
  // The daemon must be able to read the file, so only the secrecy of its name keeps other accounts out.
  std::random_device entropy;
  const Time now = time_now();
  const std::string name = fmt::format("{:017}-{:08x}{:08x}{:08x}{:08x}", now.time_since_epoch().count(),
                                       entropy(), entropy(), entropy(), entropy());
  const fs::path draft = spool / (name + ".draft");
  const File file(draft, O_WRONLY | O_CREAT | O_EXCL);
  try {
    file.write(std::string(signature) + codec::encode(now, user, item.label, item.message));
    if (::fchmod(file.descriptor(), 0644) != 0) throw file_error("set the mode of", draft);
    rename_durably(file, spool / (name + std::string(extension)));
  } catch (const Error&) {
    ::unlink(draft.c_str());
    throw;
  }
}

SpoolReader::SpoolReader(Service& service) : service_(service) {
  const std::future<void> first_pass = first_pass_.get_future();
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  first_pass.wait_for(first_pass_patience);
}

void SpoolReader::run(const std::stop_token& stop) {
  for (bool first = true; !stop.stop_requested(); first = false) {
    try {
      learn_waiting_files(stop);
    } catch (const std::exception& error) {
      spdlog::debug("cannot read the spool: {}", error.what());
    }
    if (first) first_pass_.set_value();
    rest(period, stop);
  }
}

void SpoolReader::learn_waiting_files(const std::stop_token& stop) {
  const auto previous = std::exchange(settings_, service_.settings());
  if (previous != settings_) refused_.clear();
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(StateFolder(settings_->state).spool())) {
    if (entry.path().extension() == extension && !refused_.contains(entry.path()))
      files.push_back(entry.path());
  }
  std::ranges::sort(files);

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
        fs::remove(file);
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
