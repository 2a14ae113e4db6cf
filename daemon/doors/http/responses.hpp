#pragma once

#include <boost/json/fwd.hpp>
#include <exception>
#include <string_view>

#include "daemon/doors/http/site.hpp"

namespace junkd::http {

// Bytes that are not UTF-8, which a mail server may put in an envelope, become U+FFFD.
Response json_response(const boost::json::object& body, Code code = Code::ok);

// {"error": reason}
Response error_response(Code code, std::string_view reason);
Response error_response(const std::exception& failure);

// The refusal of a request whose method is not `allowed`.
std::optional<Response> wrong_method(const Request& request, std::string_view allowed);

}  // namespace junkd::http
