#include "daemon/mailboxes/training/mailbox_survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/error.hpp"

namespace junkd {
namespace {

constexpr std::chrono::days time_to_sort(2);

std::uint32_t key_of(const MailStore::Entry& entry) { return static_cast<std::uint32_t>(hash_of(entry.key)); }

void compare(SurveyedFolder& surveyed, std::vector<MailStore::Entry> entries,
             std::optional<Time> settled_by) {
  MailboxMemory::Folder& memory = *surveyed.memory;
  const MailboxMemory::Folder before = std::exchange(memory, {.stamp = hash_of(surveyed.folder.stamp)});
  for (const MailStore::Entry& entry : entries) memory.messages.push_back({key_of(entry)});
  std::ranges::sort(memory.messages, {}, &MailboxMemory::Message::key);

  for (MailStore::Entry& entry : entries) {
    const auto same_key =
        std::ranges::equal_range(memory.messages, key_of(entry), {}, &MailboxMemory::Message::key);
    const Sign known = before.sign_of(key_of(entry));
    const Sign sign = known == Sign::learnt ? known : sign_of(surveyed.role, entry);
    const std::optional<Label> label = label_suggested_by(sign);
    if (sign != known && label && settled_by && settles_at(entry.arrived) > *settled_by) {
      memory.due = std::min(memory.due, settles_at(entry.arrived));
      ++surveyed.passed_over[too_recent];
      continue;
    }
    same_key.front().sign = sign;
    if (sign == known) continue;
    if (label) {
      surveyed.candidates[*label].push_back(
          {std::move(entry.key), std::move(entry.path), entry.arrived, sign,
           static_cast<std::size_t>(same_key.begin() - memory.messages.begin())});
    } else {
      ++surveyed.passed_over[finding_for(sign).reason];
    }
  }
  for (const Label label : both_labels) {
    std::ranges::sort(surveyed.candidates[label], std::greater{},
                      [](const Candidate& one) { return std::tie(one.arrived, one.key); });
  }
}

// As much of each of `wants` as `room` allows if none gets more than another who wants it.
std::vector<std::size_t> even_shares(std::vector<std::size_t> wants, std::size_t room) {
  std::vector<std::size_t> order(wants.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(wants[i], i); });
  std::size_t left = order.size();
  for (const std::size_t i : order) room -= wants[i] = std::min(wants[i], room / left--);
  return wants;
}

std::vector<std::size_t> wants_of(const SurveyedMailbox& mailbox, Label label) {
  std::vector<std::size_t> wants;
  wants.reserve(mailbox.folders.size());
  for (const SurveyedFolder& folder : mailbox.folders) wants.push_back(folder.candidates[label].size());
  return wants;
}

std::size_t sum_of(const std::vector<std::size_t>& numbers) {
  return std::reduce(numbers.begin(), numbers.end());
}

void cut_down(SurveyedMailbox& mailbox, Label label, std::size_t room) {
  const std::vector<std::size_t> shares = even_shares(wants_of(mailbox, label), room);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    std::vector<Candidate>& candidates = mailbox.folders[i].candidates[label];
    if (shares[i] == candidates.size()) continue;
    mailbox.folders[i].passed_over["older than max_lessons has room for"] += candidates.size() - shares[i];
    candidates.resize(shares[i]);
    candidates.shrink_to_fit();
  }
}

}  // namespace

Time settles_at(Time arrived) { return std::chrono::ceil<std::chrono::hours>(arrived + time_to_sort); }

void SurveyedMailbox::survey(const Settings& settings, Time now, bool only_settled) {
  const std::vector<MailStore::Folder> all = store->folders(user);
  if (all.size() > most_folders_in_mailbox)
    throw Error(Fault::bad_data, fmt::format("it has over {} folders", most_folders_in_mailbox));
  std::vector<MailStore::Folder> special;
  std::ranges::copy_if(all, std::back_inserter(special),
                       [](const auto& one) { return !one.special_use.empty(); });

  std::map<std::uint64_t, MailboxMemory::Folder> gone = std::exchange(memory.folders, {});
  std::size_t messages = 0;
  for (const MailStore::Folder& folder : all) {
    const auto role = role_in_mailbox(folder, special, settings.kept_folders);
    has_junk = has_junk || role == FolderRole::junk;
    const std::uint64_t identity =
        hash_of(fmt::format("{}\n{}\n{}", folder.handle, folder.validity, role ? name_of(*role) : ""));
    memory.folders.insert(gone.extract(identity));
    MailboxMemory::Folder& known = memory.folders[identity];
    if (folder.stamp.empty() || hash_of(folder.stamp) != known.stamp || known.due <= now) {
      try {
        std::vector<MailStore::Entry> entries = store->entries(user, folder);
        memory.habits.observe(role, entries, now);
        compare(folders.emplace_back(SurveyedFolder{folder, role, &known}), std::move(entries),
                only_settled ? std::optional(now) : std::nullopt);
      } catch (const Error& error) {
        problems.push_back(fmt::format("{}: {}", folder.name, error.what()));
      }
    }
    if (messages += known.messages.size(); messages > most_messages_in_mailbox)
      throw Error(Fault::bad_data, fmt::format("it has over {} messages", most_messages_in_mailbox));
  }
  // A broken folder may not have told its validity.
  if (!problems.empty()) memory.folders.merge(gone);
  std::ranges::sort(folders, {}, [](const SurveyedFolder& one) {
    return std::pair(one.role != FolderRole::junk, std::string_view(one.folder.name));
  });
}

std::size_t SurveyedMailbox::candidates(Label label) const { return sum_of(wants_of(*this, label)); }

void share_out(std::list<SurveyedMailbox>& mailboxes, std::size_t room) {
  PerLabel<std::vector<std::size_t>> wants;
  for (const SurveyedMailbox& mailbox : mailboxes) {
    for (const Label label : both_labels) wants[label].push_back(mailbox.candidates(label));
  }
  const std::vector<std::size_t> of_classes = even_shares({sum_of(wants.ham), sum_of(wants.spam)}, room);
  for (const Label label : both_labels) {
    const std::vector<std::size_t> shares =
        even_shares(wants[label], of_classes[label == Label::ham ? 0 : 1]);
    auto share = shares.begin();
    for (SurveyedMailbox& mailbox : mailboxes) cut_down(mailbox, label, *share++);
  }
}

}  // namespace junkd
