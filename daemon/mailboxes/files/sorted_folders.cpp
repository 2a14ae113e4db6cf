#include "daemon/mailboxes/files/sorted_folders.hpp"

#include <algorithm>
#include <span>
#include <tuple>

#include "daemon/mailboxes/files/delivery.hpp"
#include "daemon/net/parallel.hpp"

namespace junkd {
namespace {

struct Placed {
  StoredMessage* message = nullptr;  // all in one array, so that this settles ties
  std::optional<Time> date;
  double place = 0;  // between 0 and 1
};

Delivery delivery_of(const StoredMessage& message, std::string_view verdict_header, Time now) {
  try {
    return read_delivery(message.read(Extent::headers), verdict_header, now);
  } catch (const Error&) {
    return {};  // whoever reads the message will report it
  }
}

// A spammer must not escape being learnt by writing a mail client's headers.
std::optional<std::string_view> why_discarded(const StoredMessage& message, const Delivery& delivery) {
  const bool good = message.label == Label::ham;
  if (message.deleted || is_deleted_in_maildir(message.path) ||
      (delivery.deleted && (good || message.from_mbox)))
    return "marked as deleted";
  if (good && delivery.gmail_spam) return "labelled as spam by Gmail, so not good mail";
  if (delivery.folder_data && message.from_mbox && message.number <= 1) return "an IMAP server's own data";
  return std::nullopt;
}

std::vector<Delivery> read_deliveries(std::span<const StoredMessage> messages,
                                      std::string_view verdict_header, Time now) {
  std::vector<Delivery> deliveries(messages.size());
  for_each_in_parallel(messages.size(),
                       [&](std::size_t i) { deliveries[i] = delivery_of(messages[i], verdict_header, now); });
  // New mail is appended to an mbox without a status, but an exported mbox has none at all.
  bool keeps_status = false;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    if (messages[i].number <= 1) keeps_status = deliveries[i].in_mbox.has_value();
    if (keeps_status && !deliveries[i].in_mbox) deliveries[i].in_mbox = Attention::untouched;
  }
  return deliveries;
}

bool lies_unread_where_delivered(const StoredMessage& message, const Delivery& delivery) {
  const bool passed = delivery.verdict == Verdict::ham || delivery.verdict == Verdict::unsure;
  if (!passed && delivery.verdict != Verdict::spam) return false;
  std::optional<Attention> attention = attention_in_maildir(message.path);
  if (!attention && message.from_mbox) attention = delivery.in_mbox;
  // Tagged mail that a client has touched may have been rescued from Junk without being opened.
  return attention == Attention::untouched || (passed && attention == Attention::unread);
}

// Gives the chosen ones evenly spaced places, in their present order.
void spread(std::vector<Placed>& all, const auto& is_chosen) {
  const auto count = static_cast<double>(std::ranges::count_if(all, is_chosen));
  double rank = 0.5;
  for (Placed& each : all) {
    if (is_chosen(each)) each.place = rank++ / count;
  }
}

void put_in_order(std::vector<Placed>& all) {
  for (const Label label : {Label::ham, Label::spam}) {
    for (const bool dated : {false, true}) {
      spread(all,
             [&](const Placed& it) { return it.message->label == label && it.date.has_value() == dated; });
    }
  }
  std::ranges::sort(all, {}, [](const Placed& it) { return std::tie(it.date, it.place, it.message); });
  spread(all, [](const Placed& it) { return it.date.has_value(); });
  std::ranges::sort(all, {}, [](const Placed& it) { return std::tie(it.place, it.message); });
}

}  // namespace

FoundMail without_discarded(FoundMail found, const std::function<bool(const StoredMessage&)>& is_believed) {
  std::vector<std::optional<std::string_view>> reasons(found.messages.size());
  for_each_in_parallel(reasons.size(), [&](std::size_t i) {
    const StoredMessage& message = found.messages[i];
    if (!is_believed(message)) reasons[i] = why_discarded(message, delivery_of(message, {}, {}));
  });
  FoundMail kept{.skipped = std::move(found.skipped)};
  for (std::size_t i = 0; i < reasons.size(); ++i) {
    if (const auto& reason = reasons[i]) {
      kept.skipped.push_back({found.messages[i].name(), std::string(*reason)});
    } else {
      kept.messages.push_back(std::move(found.messages[i]));
    }
  }
  return kept;
}

FoundMail lessons_from_folders(FoundMail found, std::string_view verdict_header, Time now) {
  const std::vector<Delivery> deliveries = read_deliveries(found.messages, verdict_header, now);
  FoundMail lessons{.skipped = std::move(found.skipped)};
  std::vector<Placed> taken;
  for (std::size_t i = 0; i < deliveries.size(); ++i) {
    StoredMessage& message = found.messages[i];
    if (const auto reason = why_discarded(message, deliveries[i])) {
      lessons.skipped.push_back({message.name(), std::string(*reason)});
    } else if (message.label == Label::ham && lies_unread_where_delivered(message, deliveries[i])) {
      lessons.skipped.push_back({message.name(), std::string(unread_where_delivered)});
    } else {
      taken.push_back({&message, deliveries[i].date});
    }
  }
  put_in_order(taken);
  lessons.messages.reserve(taken.size());
  for (const Placed& each : taken) lessons.messages.push_back(std::move(*each.message));
  return lessons;
}

}  // namespace junkd
