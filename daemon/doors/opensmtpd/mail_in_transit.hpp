#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "daemon/doors/tagging/rewriter.hpp"
#include "daemon/doors/tagging/scanner.hpp"

namespace junkd::opensmtpd {

// One message on its way through the filter. Its lines are held until the verdict, because our headers go
// first, and after that they pass straight through. Lines have no line end and no dot-stuffing.
class MailInTransit {
 public:
  using LineSink = std::function<void(std::string_view)>;

  void add_line(std::string_view line, const LineSink& sink);

  // Judges what has come so far, unless `exempt`, and passes it on. Later calls do nothing.
  void release(const Scanner& scanner, bool exempt, const LineSink& sink);

  // After release() and the last line.
  void finish(const LineSink& sink);

  [[nodiscard]] std::size_t bytes_held() const { return held_.size(); }
  [[nodiscard]] bool is_rejected() const { return rejected_; }

  std::string queue_id;
  SoleRecipient recipient;

 private:
  void pass_on(std::string_view lines, const LineSink& sink);

  std::string held_;
  std::optional<Rewriter> rewriter_;
  bool rejected_ = false;
};

}  // namespace junkd::opensmtpd
