#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/model/per_label.hpp"
#include "daemon/service/reports.hpp"

namespace junkd {

struct TrainingTotals {
  struct NamedSuspect {
    std::string path;
    Label label = Label::ham;
    double posterior = 0;
  };

  bool dry_run = false;               // then the rest tells what would be
  std::optional<std::int64_t> batch;  // none if nothing was taught
  PerLabel<std::size_t> learnt;
  std::map<std::string, PerLabel<std::size_t>> learnt_by_folder;
  std::size_t relabelled = 0;  // of those learnt
  std::size_t known = 0;
  std::size_t expired = 0;
  std::vector<NamedSuspect> suspects;  // most contradicted first
};

// Teaches any number of messages as one batch. Each request is learnt while the caller reads for the next.
// Members throw what the Teacher threw, after which the run is of no more use.
class TrainingRun {
 public:
  using Teacher = std::function<TeachReport(const TeachRequest&)>;  // called on another thread

  // `pattern` says for whom the lessons are, and from whom.
  TrainingRun(Teacher teacher, TeachRequest pattern);

  void add(std::string name, TeachRequest::Item item, const std::string& folder = {});
  TrainingTotals finish();

 private:
  struct Added {
    std::string name;
    std::optional<Label> label;
    PerLabel<std::size_t>* in_folder = nullptr;
    MessageId message{};
  };

  void send(bool more_follows);
  void await_reply();
  void name_suspects(const std::vector<Suspect>& suspects);

  Teacher teacher_;
  TeachRequest pattern_;
  std::vector<TeachRequest::Item> unsent_;
  std::size_t unsent_bytes_ = 0;
  std::vector<Added> added_;
  std::size_t answered_ = 0;  // of those added
  std::set<MessageId> previewed_;
  TrainingTotals totals_;
  std::future<TeachReport> reply_;
};

}  // namespace junkd
