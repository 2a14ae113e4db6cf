#include "storage/postgres.hpp"

#include <endian.h>
#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/ascii.hpp"
#include "core/error.hpp"
#include "storage/codec.hpp"
#include "storage/late_library.hpp"

namespace junkd::postgres {
namespace {

constexpr int binary = 1;

#define LIBPQ(name) \
  LATE_FUNCTION("libpq.so.5", name, "a cluster needs libpq 14 or later: install libpq5 and restart junkd")

struct Parameters {
  explicit Parameters(std::initializer_list<Value> values) : formats(values.size(), binary) {
    for (const Value& value : values) {
      if (value.big_endian) {
        add(reinterpret_cast<const char*>(&*value.big_endian), sizeof *value.big_endian);
      } else if (value.bytes) {
        add(value.bytes->empty() ? "" : value.bytes->data(), value.bytes->size());
      } else {
        add(nullptr, 0);
      }
    }
  }
  void add(const char* start, std::size_t size) {
    data.push_back(start);
    sizes.push_back(static_cast<int>(size));
  }
  [[nodiscard]] int count() const { return static_cast<int>(data.size()); }

  std::vector<const char*> data;
  std::vector<int> sizes;
  std::vector<int> formats;
};

// libpq quotes what it cannot parse, and takes the rest of a password with a bare @ or / for a host name.
void check_uri(const std::string& uri) {
  const std::string_view rest = std::string_view(uri).substr(uri.find("//") + 2);
  const std::size_t last_at = rest.rfind('@');
  PQconninfoOption* options = LIBPQ(PQconninfoParse)(uri.c_str(), nullptr);
  const bool parsed = options != nullptr;
  LIBPQ(PQconninfoFree)(options);
  if (!parsed || (last_at != std::string_view::npos && rest.find_first_of("@/?") != last_at)) {
    throw Error(Fault::config,
                "the cluster's URI is malformed: percent-encode any @, /, ? or % inside its parts");
  }
}

}  // namespace

Value::Value(std::int64_t number) : big_endian(htobe64(static_cast<std::uint64_t>(number))) {}

Rows::Rows(pg_result* result) : result_(result, LIBPQ(PQclear)) {}

int Rows::size() const { return LIBPQ(PQntuples)(result_.get()); }

std::int64_t Rows::integer(int row, int column) const {
  return static_cast<std::int64_t>(
      be64toh(codec::Decoder(bytes(row, column).value_or("")).next<std::uint64_t>()));
}

std::optional<std::string_view> Rows::bytes(int row, int column) const {
  if (LIBPQ(PQgetisnull)(result_.get(), row, column) != 0) return std::nullopt;
  return std::string_view(LIBPQ(PQgetvalue)(result_.get(), row, column),
                          static_cast<std::size_t>(LIBPQ(PQgetlength)(result_.get(), row, column)));
}

Connection::Connection(const std::string& uri) : connection_(nullptr, LIBPQ(PQfinish)) {
  check_uri(uri);
  // The URI comes last, so that it can override the rest. The timeouts notice a server that has vanished.
  // Of several hosts, libpq would take the first that answers, even a standby.
  constexpr auto keywords = std::to_array<const char*>(
      {"fallback_application_name", "connect_timeout", "keepalives_idle", "keepalives_interval",
       "tcp_user_timeout", "target_session_attrs", "dbname", nullptr});
  const auto values =
      std::to_array<const char*>({"junkd", "5", "10", "5", "30000", "read-write", uri.c_str(), nullptr});
  connection_.reset(LIBPQ(PQconnectdbParams)(keywords.data(), values.data(), 1));
  if (LIBPQ(PQstatus)(connection_.get()) != CONNECTION_OK) fail();
  LIBPQ(PQsetNoticeProcessor)(connection_.get(), [](void*, const char*) {}, nullptr);
  LIBPQ(PQsetErrorVerbosity)(connection_.get(), PQERRORS_TERSE);
}

void Connection::fail() const {
  const std::string_view text = LIBPQ(PQerrorMessage)(connection_.get());
  throw Error(Fault::unavailable, "PostgreSQL: " + ascii::printable(text.substr(0, text.find('\n'))));
}

Rows Connection::checked(pg_result* result) const {
  Rows rows(result);
  const ExecStatusType status = LIBPQ(PQresultStatus)(result);
  if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK && status != PGRES_PIPELINE_SYNC) fail();
  return rows;
}

void Connection::run_script(const char* sql) { checked(LIBPQ(PQexec)(connection_.get(), sql)); }

Rows Connection::query(const char* sql, std::initializer_list<Value> values) {
  const Parameters given(values);
  return checked(LIBPQ(PQexecParams)(connection_.get(), sql, given.count(), nullptr, given.data.data(),
                                     given.sizes.data(), given.formats.data(), binary));
}

void Connection::begin_pipeline(const char* sql) {
  checked(LIBPQ(PQprepare)(connection_.get(), "", sql, 0, nullptr));
  if (LIBPQ(PQenterPipelineMode)(connection_.get()) != 1) fail();
}

void Connection::send(std::initializer_list<Value> values) {
  const Parameters given(values);
  if (LIBPQ(PQsendQueryPrepared)(connection_.get(), "", given.count(), given.data.data(), given.sizes.data(),
                                 given.formats.data(), binary) != 1) {
    fail();
  }
}

void Connection::end_pipeline() {
  if (LIBPQ(PQpipelineSync)(connection_.get()) != 1) fail();
  // A null follows each statement's result.
  while (LIBPQ(PQresultStatus)(checked(LIBPQ(PQgetResult)(connection_.get())).result_.get()) !=
         PGRES_PIPELINE_SYNC) {
    LIBPQ(PQclear)(LIBPQ(PQgetResult)(connection_.get()));
  }
  if (LIBPQ(PQexitPipelineMode)(connection_.get()) != 1) fail();
}

bool Connection::take_notifications() {
  if (LIBPQ(PQconsumeInput)(connection_.get()) != 1) fail();
  bool any = false;
  while (PGnotify* notification = LIBPQ(PQnotifies)(connection_.get())) {
    LIBPQ(PQfreemem)(notification);
    any = true;
  }
  return any;
}

void Connection::wait(int other_descriptor, std::chrono::milliseconds longest) {
  if (take_notifications()) return;
  std::array<pollfd, 2> watched = {{{socket(), POLLIN, 0}, {other_descriptor, POLLIN, 0}}};
  ::poll(watched.data(), watched.size(), static_cast<int>(longest.count()));
  take_notifications();
}

int Connection::socket() const { return LIBPQ(PQsocket)(connection_.get()); }

}  // namespace junkd::postgres
