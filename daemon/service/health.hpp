#pragma once

#include <string>
#include <string_view>

#include "daemon/service/reports.hpp"

namespace junkd {

// A message for health checks to classify. It takes the paths through MIME, a charset and HTML.
constexpr std::string_view health_probe =
    "From: probe@junkd.invalid\nSubject: Health check\nContent-Type: text/html; charset=iso-8859-2\n"
    "Content-Transfer-Encoding: quoted-printable\n\n<p>Is the filter at work? =A9</p>\n";

// Empty if all is well. A model that is merely not ready is well.
inline std::string health_problem(const Judgement& of_probe, const Status& status) {
  if (!status.problem.empty()) return status.problem;
  return of_probe.verdict == Verdict::error ? of_probe.reason : status.spool_problem;
}

}  // namespace junkd
