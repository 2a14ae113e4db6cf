#include "daemon/service/log.hpp"

#include <spdlog/formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include <atomic>
#include <boost/json/serialize.hpp>
#include <mutex>

#include "core/ascii.hpp"
#include "core/mail/charsets.hpp"
#include "daemon/service/explanation_text.hpp"
#include "daemon/service/log_output.hpp"
#include "daemon/service/time_text.hpp"

namespace junkd {
namespace {

// The messages of this logger are the members of a JSON object.
constexpr std::string_view members_logger_name = "members";

std::atomic<bool> writes_json = false;

std::string json_string(std::string_view text) {
  std::string storage;
  return boost::json::serialize(boost::json::string_view(to_utf8(text, "utf-8", storage)));
}

class LineFormatter final : public spdlog::formatter {
 public:
  void format(const spdlog::details::log_msg& entry, spdlog::memory_buf_t& line) override {
    const Time second = std::chrono::floor<std::chrono::seconds>(entry.time);
    if (second != second_) second_text_ = time_text(second_ = second);
    const std::string_view text(entry.payload.data(), entry.payload.size());
    const auto level = spdlog::level::to_string_view(entry.level);
    const bool has_members =
        std::string_view(entry.logger_name.data(), entry.logger_name.size()) == members_logger_name;
    if (has_members || writes_json) {
      fmt::format_to(std::back_inserter(line), "{{\"time\":\"{}\",\"level\":\"{}\",{}}}\n", second_text_,
                     level, has_members ? std::string(text) : "\"message\":" + json_string(text));
    } else {
      fmt::format_to(std::back_inserter(line), "{} {} {}\n", second_text_, level, ascii::printable(text));
    }
  }

  [[nodiscard]] std::unique_ptr<formatter> clone() const override {
    return std::make_unique<LineFormatter>();
  }

 private:
  Time second_;
  std::string second_text_;
};

// Marks a gap in the log with the number of lines that are missing there.
class Sink final : public spdlog::sinks::base_sink<std::mutex> {
  void sink_it_(const spdlog::details::log_msg& entry) override {
    if (!write(entry)) {
      ++unreported_;
    } else if (unreported_ > 0) {
      const std::string text = fmt::format("dropped {} lines, because the log was not read", unreported_);
      if (write({"", spdlog::level::warn, text})) unreported_ = 0;
    }
  }

  void flush_() override {}

  bool write(const spdlog::details::log_msg& entry) {
    spdlog::memory_buf_t line;
    formatter_->format(entry, line);
    return write_to_log({line.data(), line.size()});
  }

  std::uint64_t unreported_ = 0;
};

struct Loggers {
  spdlog::sink_ptr sink = std::make_shared<Sink>();
  std::shared_ptr<spdlog::logger> text = std::make_shared<spdlog::logger>("junkd", sink);
  spdlog::logger members{std::string(members_logger_name), sink};

  Loggers() {
    sink->set_formatter(std::make_unique<LineFormatter>());
    spdlog::set_default_logger(text);
  }
};

Loggers& loggers() {
  static Loggers instance;
  return instance;
}

}  // namespace

void configure_log(const Settings& settings) {
  writes_json = settings.log_format == "json";
  loggers().text->set_level(spdlog::level::from_str(settings.log_level));
  loggers().members.set_level(loggers().text->level());
}

void log_scan(const Envelope& envelope, const Judgement& judgement, std::chrono::nanoseconds took) {
  constexpr std::size_t longest_queue_id = 64;
  const std::string_view queue_id = std::string_view(envelope.queue_id).substr(0, longest_queue_id);
  const auto microseconds = std::chrono::duration_cast<std::chrono::microseconds>(took).count();
  const auto level = judgement.verdict == Verdict::error ? spdlog::level::err : spdlog::level::info;
  if (writes_json) {
    loggers().members.log(
        level,
        R"("message":"scanned","queue_id":{},"door":"{}","verdict":"{}","posterior":{},"microseconds":{},"reason":{})",
        json_string(queue_id), envelope.door, name_of(judgement.verdict), judgement.posterior(), microseconds,
        json_string(judgement.reason));
  } else {
    loggers().text->log(level, "{}: {} p={} {}us {}{}{}", queue_id.empty() ? "NOQUEUE" : queue_id,
                        name_of(judgement.verdict), posterior_text(judgement.posterior()), microseconds,
                        envelope.door, judgement.reason.empty() ? "" : ": ", judgement.reason);
  }
}

void log_teaching(const TeachRequest& request, const TeachReport& report) {
  const std::string teacher =
      fmt::format("{} for {}", request.source, request.user.empty() ? "the site" : request.user);
  if (report.failure) {
    spdlog::warn("could not learn from {}: {}", teacher, report.failure->what());
  } else if (request.training) {
    if (!request.more_follows) spdlog::info("trained by {} in batch {}", teacher, report.batch);
  } else {
    for (std::size_t i = 0; i < report.items.size(); ++i) {
      const TeachReport::Item& item = report.items[i];
      const std::optional<Label> label = request.items[i].label;
      spdlog::info("feedback '{}' from {}: {}, p={} to p={}, batch {}", label ? name_of(*label) : "forget",
                   teacher, name_of(item.outcome), posterior_text(item.before.posterior()),
                   posterior_text(item.after.posterior()), report.batch);
    }
  }
}

void log_undo(const LessonListing& undone) {
  spdlog::info("took back {} spam and {} ham lessons", undone.spam, undone.ham);
}

}  // namespace junkd
