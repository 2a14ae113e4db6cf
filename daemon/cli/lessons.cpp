#include <fmt/core.h>

#include <boost/json/serialize.hpp>

#include "core/ascii.hpp"
#include "daemon/cli/commands.hpp"
#include "daemon/doors/control/client.hpp"
#include "daemon/service/json.hpp"
#include "daemon/service/time_text.hpp"

namespace junkd::cli {
namespace {

LessonFilter filter_of(const Arguments& arguments) {
  LessonFilter filter{.user = arguments.site ? "" : arguments.user,
                      .batch = arguments.batch,
                      .mailboxes = arguments.from_mailboxes};
  if (!arguments.since.empty()) filter.since = parse_time(arguments.since, time_now());
  if (!arguments.until.empty()) filter.until = parse_time(arguments.until, time_now());
  return filter;
}

std::string_view kind_of(const BatchSummary& batch) {
  if (batch.mailboxes) return "mailboxes";
  return batch.training ? "training" : "feedback";
}

void print(const LessonListing& listing, std::string_view done_to_them, bool json) {
  if (json) return fmt::print("{}\n", boost::json::serialize(to_json(listing)));
  const auto row = [](const auto&... cells) {
    fmt::print("{:<17} {:<21} {:>6} {:>6}  {:<9} {:<12} {}\n", cells...);
  };
  if (!listing.batches.empty()) row("BATCH", "WHEN", "SPAM", "HAM", "KIND", "BY", "FOR");
  for (const BatchSummary& batch : listing.batches) {
    row(batch.batch, time_text(batch.taught_at), batch.spam, batch.ham, kind_of(batch), batch.source,
        batch.user.empty() ? "(the site)" : batch.user);
  }
  if (listing.total_batches > listing.batches.size()) {
    fmt::print("... and {} older batches (see --limit)\n", listing.total_batches - listing.batches.size());
  }
  fmt::print("{} {} spam and {} ham lessons.\n", done_to_them, listing.spam, listing.ham);
}

}  // namespace

int lessons(const Arguments& arguments) {
  Client client(load_settings(arguments.settings), Service::Role::reader);
  print(client.lessons(filter_of(arguments), arguments.limit), "In all,", arguments.json);
  return EX_OK;
}

int undo(const Arguments& arguments) {
  const LessonFilter filter = filter_of(arguments);
  // An empty variable in a script must not take the site's training away.
  if (arguments.user && ascii::trim(*arguments.user).empty()) {
    throw Error(Fault::usage, "--user is empty; for the lessons taught without a user, say --site");
  }
  if (!filter.user && !filter.batch && !filter.since && !filter.until && !filter.mailboxes) {
    throw Error(Fault::usage,
                "say which lessons to take back, with --user, --site, --mailboxes, --batch, --since or "
                "--until; 'junkd "
                "lessons' lists them");
  }
  const Settings settings = load_settings(arguments.settings);
  require_state(settings);
  Client client(settings, arguments.dry_run ? Service::Role::reader : Service::Role::writer);
  if (arguments.dry_run) {
    print(client.lessons(filter, arguments.limit), "Would take back", arguments.json);
  } else {
    print(client.undo(filter, arguments.limit), "Took back", arguments.json);
  }
  return EX_OK;
}

}  // namespace junkd::cli
