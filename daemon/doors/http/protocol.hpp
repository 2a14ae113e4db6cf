#pragma once

#include <cstddef>
#include <memory>

#include "daemon/doors/http/site.hpp"
#include "daemon/net/conversation.hpp"

namespace junkd::http {

// Past these a request is answered 431 or 413 and its connection is closed.
constexpr std::size_t max_header_bytes = std::size_t{32} << 10;
constexpr std::size_t max_body_bytes = std::size_t{100} << 20;

// HTTP/1.1 with keep-alive, chunked bodies and "Expect: 100-continue". A body is reduced as it arrives to the
// part that junkd reads, and dropped if `site` has refused the request. `site` must outlive the result.
std::unique_ptr<Conversation> converse(Site& site);

}  // namespace junkd::http
