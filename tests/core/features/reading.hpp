#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "core/features/feature_reader.hpp"
#include "core/mail/message_buffer.hpp"

// Shared by the tests of reading mail.
namespace junkd::reading {

using Tokens = std::vector<std::string>;

inline const FeatureReader reader({.seed = 42, .own_headers = {"X-Mine"}, .subject_tag = "Caution:"});

inline Tokens tokens(std::string_view message, Field field) {
  const auto named = reader.read_with_names(message);
  const auto index = static_cast<std::size_t>(field);
  const auto end = named.names.begin() + named.features.ends[index];
  return {end - std::ssize(named.features.of(index)), end};
}

inline testing::AssertionResult has(std::string_view message, Field field, std::string_view token) {
  const auto found = tokens(message, field);
  return testing::AssertionResult(std::ranges::count(found, token) == 1)
         << token << " among " << testing::PrintToString(found);
}

inline testing::AssertionResult read_alike(std::string_view a, std::string_view b) {
  for (std::size_t field = 0; field < field_count; ++field) {
    const auto first = tokens(a, static_cast<Field>(field));
    const auto second = tokens(b, static_cast<Field>(field));
    if (first == second) continue;
    return testing::AssertionFailure() << field_names[field] << ": " << testing::PrintToString(first)
                                       << " against " << testing::PrintToString(second);
  }
  if (reader.read(a) != reader.read(b)) return testing::AssertionFailure() << "the hashes differ";
  return testing::AssertionResult(reader.identify(a) == reader.identify(b)) << "identities";
}

inline std::string part(const std::string& type, const std::string& body,
                        const std::string& encoding = "8bit") {
  return "Content-Type: " + type + "\nContent-Transfer-Encoding: " + encoding + "\n\n" + body + "\n";
}
inline std::string plain(const std::string& text) { return part("text/plain; charset=utf-8", text); }
inline std::string html(const std::string& text) { return part("text/html; charset=utf-8", text); }

inline std::string multipart(const std::string& subtype, const std::vector<std::string>& parts) {
  std::string body;
  for (const auto& inner : parts) body.append("--").append(subtype).append("\n").append(inner);
  return part("multipart/" + subtype + "; boundary=" + subtype, body + "--" + subtype + "--");
}

inline Tokens words(std::string_view message) { return tokens(message, Field::words); }

// Those that can speak for a message, and those that can only speak against it.
inline std::pair<Tokens, Tokens> by_doubt(std::string_view message, Field field = Field::words) {
  const Tokens all = tokens(message, field);
  const auto mark = std::ranges::find(all, "(perhaps hidden)");
  return {{all.begin(), mark}, {mark == all.end() ? mark : mark + 1, all.end()}};
}

inline std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const auto some = bytes.substr(at, 3);
    unsigned bits = 0;
    for (std::size_t i = 0; i < 3; ++i)
      bits = bits << 8U | (i < some.size() ? static_cast<unsigned char>(some[i]) : 0U);
    for (std::size_t i = 0; i < 4; ++i) text += i <= some.size() ? digits[bits >> (18 - 6 * i) & 63U] : '=';
    if (at % 57 == 54 && at + 3 < bytes.size()) text += '\n';
  }
  return text;
}

inline std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

// `before`, a number and `after`, for each number below `count`.
inline std::string numbered(std::string_view before, std::size_t count, std::string_view after) {
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all.append(before).append(std::to_string(i)).append(after);
  return all;
}

inline std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t done = 0;
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
    result.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  return result.append(text, done);
}

inline std::string buffered(std::string_view message, std::size_t piece_size) {
  MessageBuffer buffer;
  for (std::size_t at = 0; at < message.size(); at += piece_size)
    buffer.append(message.substr(at, piece_size));
  EXPECT_LT(buffer.bytes_held(), 2'000'000);
  const std::string viewed(buffer.view());
  EXPECT_TRUE(viewed == std::move(buffer).take());
  return viewed;
}

}  // namespace junkd::reading
