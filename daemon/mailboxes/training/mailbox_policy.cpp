#include "daemon/mailboxes/training/mailbox_policy.hpp"

#include <algorithm>
#include <array>

#include "core/mail/header_block.hpp"
#include "core/mail/text_search.hpp"
#include "daemon/mailboxes/files/delivery.hpp"

namespace junkd {
namespace {

using Words = std::initializer_list<std::string_view>;

constexpr double sure_posterior = 0.97;
constexpr std::chrono::days habits_last(30);

bool mentions(std::string_view text, Words words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return holds_ignoring_case(text, word); });
}

bool has_flag(const MailStore::Entry& entry, Words wanted) {
  return std::ranges::any_of(entry.flags, [&](const std::string& flag) { return is_one_of(flag, wanted); });
}

bool is_seen(const MailStore::Entry& entry) { return has_flag(entry, {"\\Seen"}); }

// Forwarding says nothing, since that is how people report spam.
bool is_answered(const MailStore::Entry& entry) { return has_flag(entry, {"\\Answered", "\\Flagged"}); }

std::optional<FolderRole> special_use_of(const MailStore::Folder& folder) {
  using enum FolderRole;
  constexpr auto uses = std::to_array<std::pair<std::string_view, FolderRole>>(
      {{"\\trash", trash}, {"\\junk", junk}, {"\\drafts", drafts}, {"\\sent", sent}, {"\\archive", archive}});
  for (const auto& [attribute, role] : uses) {
    if (mentions(folder.special_use, {attribute})) return role;
  }
  return std::nullopt;
}

bool lies_inside(std::string_view name, std::string_view outer) {
  return name.size() > outer.size() && name.starts_with(outer) &&
         (name[outer.size()] == '.' || name[outer.size()] == '/');
}

bool is_newsletter_or_shop_mail(std::string_view message) {
  bool is_from_a_machine = false;
  for (HeaderCursor cursor(message); const auto header = cursor.next();) {
    const auto is = [&](std::string_view name) { return ascii::equal_ignoring_case(header->name, name); };
    if (is("list-post") || is("mailing-list")) return false;  // people write those
    if (is("list-unsubscribe") || is("feedback-id") ||
        (is("from") &&
         mentions(header->value, {"noreply", "no-reply", "no_reply", "notreply", "not-reply", "newsletter"})))
      is_from_a_machine = true;
  }
  return is_from_a_machine;
}

Finding finding_in_junk(Sign sign, const Tag& tag, std::optional<Verdict> verdict, bool is_looked_at) {
  const Finding own_verdict{"in Junk by junkd's verdict alone"};
  // Some sites file unsure mail there too.
  if (verdict == Verdict::unsure && sign == Sign::new_in_junk) return own_verdict;
  if (sign == Sign::read_in_junk && tag.is_newsletter && !tag.says_spam())
    return {"a newsletter, read and put in Junk", Label::spam, Ground::taste};
  if (verdict != Verdict::spam) return {"put in Junk", Label::spam, Ground::act};
  if (sign == Sign::new_in_junk || !is_looked_at || tag.posterior < sure_posterior) return own_verdict;
  return {.reason = "left in a Junk that is looked at", .label = Label::spam, .needs_time = true};
}

}  // namespace

std::optional<FolderRole> role_in_mailbox(const MailStore::Folder& folder,
                                          std::span<const MailStore::Folder> all,
                                          std::span<const std::string> site_kept) {
  using enum FolderRole;
  // These show mail that lies elsewhere, whatever it is there.
  if (mentions(folder.special_use, {"\\all", "\\flagged", "\\important"})) return std::nullopt;
  if (const auto own = special_use_of(folder)) return own;
  FolderRole role = role_of(folder.name, site_kept);
  for (const MailStore::Folder& outer : all) {
    const auto use = lies_inside(folder.name, outer.name) ? special_use_of(outer) : std::nullopt;
    if (use == junk) return std::nullopt;
    if (use && (use != archive || role == unknown)) role = *use;
  }
  const FolderRole by_name = role_of(folder.name);
  const bool is_vouched_for =
      by_name == kept || (role_of(folder.name, site_kept) == archive && by_name != archive);
  if (role != junk && !is_vouched_for &&
      mentions(folder.name, {"spam", "junk", "quarant", "virus", "phish", "bulk", "unsure"}))
    return std::nullopt;
  return role;
}

Sign sign_of(std::optional<FolderRole> role, const MailStore::Entry& entry) {
  using enum FolderRole;
  if (!role) return Sign::in_doubtful_folder;
  if (role == sent || role == drafts || has_flag(entry, {"\\Draft"})) return Sign::outgoing;
  if (has_flag(entry, {"\\Deleted"})) return Sign::deleted;
  // Mail clients' own filters set these keywords too, so they can raise a doubt but settle nothing.
  const bool called_good = has_flag(entry, {"$NotJunk", "NotJunk", "NonJunk"});
  const bool called_junk = has_flag(entry, {"$Junk", "Junk", "$Phishing"});
  if (role == junk) {
    if (is_answered(entry) || (called_good && !called_junk && !is_seen(entry))) return Sign::disputed;
    if (is_seen(entry) && !has_flag(entry, {"\\Recent"})) return Sign::read_in_junk;
    return has_flag(entry, {"\\Recent"}) ? Sign::new_in_junk : Sign::in_junk;
  }
  if (called_junk && !called_good && role != trash) return Sign::disputed;
  if (is_answered(entry)) return called_junk ? Sign::disputed : Sign::answered;
  if (role == trash) return is_seen(entry) ? Sign::deleted : Sign::deleted_unread;
  if (!is_seen(entry)) return Sign::unread;
  if (role == inbox) return Sign::read_in_inbox;
  return role == unknown ? Sign::read_elsewhere : Sign::filed;
}

std::optional<Label> label_suggested_by(Sign sign) {
  if (sign < Sign::answered) return std::nullopt;
  return sign < Sign::new_in_junk ? Label::ham : Label::spam;
}

Tag tag_of(std::string_view message, std::string_view verdict_header, std::string_view flag_header) {
  Tag tag{.is_newsletter = is_newsletter_or_shop_mail(message)};
  const Delivery delivery = read_delivery(message, verdict_header, time_now());
  const bool abstained = delivery.verdict == Verdict::not_ready || delivery.verdict == Verdict::error;
  if (!abstained) tag.verdict = delivery.verdict;
  tag.posterior = delivery.posterior.value_or(0);
  for (HeaderCursor cursor(message); const auto header = cursor.next();) {
    if (!ascii::equal_ignoring_case(header->name, flag_header)) continue;
    if (ascii::starts_with_ignoring_case(ascii::trim(header->value), "yes")) tag.flagged = true;
    if (!abstained && !tag.flagged) tag.flagged = false;
  }
  return tag;
}

void Habits::observe(std::optional<FolderRole> role, std::span<const MailStore::Entry> entries, Time now) {
  using enum FolderRole;
  Time latest_seen;
  for (const MailStore::Entry& entry : entries) {
    if (is_seen(entry)) latest_seen = std::max(latest_seen, std::min(entry.arrived, now));
  }
  if (role == junk) reads_junk_until = std::max(reads_junk_until, latest_seen);
  // A delivery rule may mark what it files there as seen.
  if (role != inbox && role != junk && role) sorts_until = std::max(sorts_until, latest_seen);
  for (const MailStore::Entry& entry : entries) {
    const bool is_passed_over = !is_seen(entry) && entry.arrived < latest_seen;
    if (is_answered(entry) || is_passed_over)
      sorts_until = std::max(sorts_until, std::min(entry.arrived, now));
  }
}

void Habits::observe(Sign sign, const Tag& tag, Time arrived) {
  if (sign < Sign::new_in_junk || sign > Sign::read_in_junk) return;
  if (tag.says_spam()) {
    junk_filed_since = std::min(junk_filed_since, arrived);
  } else if (sign != Sign::new_in_junk) {
    sorts_until = std::max(sorts_until, std::min(arrived, time_now()));
  }
}

Finding finding_for(Sign sign, const Tag& tag, Time arrived, const Habits& habits) {
  // Some mail servers write only the flag. On older mail, it is that of an earlier filter.
  std::optional<Verdict> verdict = tag.verdict;
  if (!verdict && tag.flagged && arrived > habits.first_look)
    verdict = *tag.flagged ? Verdict::spam : Verdict::ham;
  const bool sorts = arrived - habits_last <= habits.sorts_until;

  switch (sign) {
    case Sign::outgoing:
      return {"sent, or a draft"};
    case Sign::deleted:
      return {"deleted"};
    case Sign::disputed:
      return {"flagged against its folder"};
    case Sign::in_doubtful_folder:
      return {"in a folder that may hold spam"};
    case Sign::answered:
      return {"answered or flagged", Label::ham, Ground::act};
    case Sign::filed:
      return {"filed", Label::ham, Ground::act};
    case Sign::read_in_inbox:
    case Sign::read_elsewhere:
      if (tag.says_spam()) {
        if (sign == Sign::read_in_inbox && sorts && arrived >= habits.junk_filed_since)
          return {
              .reason = "rescued from Junk", .label = Label::ham, .ground = Ground::act, .needs_time = true};
        return {"read, but tagged as spam"};
      }
      if (verdict == Verdict::unsure) return {"read, but junkd was unsure"};
      if (verdict && !sorts) return {"read by somebody who sorts nothing"};
      return {.reason = "read and kept", .label = Label::ham, .needs_time = verdict.has_value()};
    case Sign::new_in_junk:
    case Sign::in_junk:
    case Sign::read_in_junk:
      return finding_in_junk(sign, tag, verdict, sorts && arrived - habits_last <= habits.reads_junk_until);
    case Sign::deleted_unread:
      if (verdict == Verdict::unsure && tag.posterior >= 0.5 && sorts)
        return {.reason = "suspect and deleted unread",
                .label = Label::spam,
                .ground = Ground::act,
                .needs_time = true};
      return {"deleted"};
    default:
      return {"unread"};
  }
}

}  // namespace junkd
