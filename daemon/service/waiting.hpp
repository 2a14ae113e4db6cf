#pragma once

#include <chrono>
#include <stop_token>
#include <vector>

#include "daemon/service/service.hpp"

// For the threads that go round looking for feedback, and can afford to block.
namespace junkd {

// A report for each request, in order. They are handed in together, so that they can share a transaction.
std::vector<TeachReport> teach_and_wait(Service& service, std::vector<TeachRequest> requests);

// Returns early once a stop is requested.
void rest(std::chrono::nanoseconds duration, const std::stop_token& stop);

}  // namespace junkd
