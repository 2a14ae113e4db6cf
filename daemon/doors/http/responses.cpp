#include "daemon/doors/http/responses.hpp"

#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>

#include "core/error.hpp"
#include "daemon/doors/http/text.hpp"

namespace junkd::http {
namespace {

Code code_for(Fault fault) {
  switch (fault) {
    case Fault::usage:
    case Fault::bad_data:
    case Fault::protocol:
      return Code::bad_request;
    case Fault::no_input:
      return Code::not_found;
    case Fault::not_permitted:
      return Code::forbidden;
    case Fault::bug:
      return Code::internal_error;
    default:
      return Code::unavailable;
  }
}

}  // namespace

Response json_response(const boost::json::object& body, Code code) {
  return {code, "application/json", valid_utf8(boost::json::serialize(body)) + '\n'};
}

Response error_response(Code code, std::string_view reason) {
  return json_response({{"error", reason}}, code);
}

Response error_response(const std::exception& failure) {
  const auto* error = dynamic_cast<const Error*>(&failure);
  return error_response(error ? code_for(error->fault()) : Code::internal_error, failure.what());
}

std::optional<Response> wrong_method(const Request& request, std::string_view allowed) {
  if (request.method == allowed) return std::nullopt;
  Response refusal =
      error_response(Code::method_not_allowed, request.path + " takes " + std::string(allowed));
  refusal.headers.emplace_back("Allow", allowed);
  return refusal;
}

}  // namespace junkd::http
