#pragma once

#include <array>
#include <bit>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "core/error.hpp"
#include "core/model/judgement.hpp"
#include "core/time.hpp"

// Values as bytes, for the database and the control socket. Numbers are little-endian at their own width;
// a string, vector or map is a 32-bit count and its elements; an optional is a byte and perhaps its value; an
// array is its elements; a struct is the members that Layout<T>::of() ties together.
namespace junkd::codec {

static_assert(std::endian::native == std::endian::little);

template <typename T>
struct Layout;

template <typename T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

class Encoder {
 public:
  template <typename... T>
  void operator()(const T&... values) {
    (put(values), ...);
  }

  std::string bytes;

 private:
  template <Number T>
  void put(const T& number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  }
  void put(const Time& time) { put(time.time_since_epoch().count()); }
  void put(const std::string& text) {
    put(static_cast<std::uint32_t>(text.size()));
    bytes += text;
  }
  template <typename T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <typename T, std::size_t size>
  void put(const std::array<T, size>& values) {
    for (const T& value : values) put(value);
  }
  template <typename T>
  void put(const std::vector<T>& values) {
    put(static_cast<std::uint32_t>(values.size()));
    for (const T& value : values) put(value);
  }
  template <typename Key, typename T, typename Order>
  void put(const std::map<Key, T, Order>& values) {
    put(static_cast<std::uint32_t>(values.size()));
    for (const auto& [key, value] : values) (*this)(key, value);
  }
  template <typename T>
  void put(const T& record) {
    std::apply(*this, Layout<T>::of(record));
  }
};

// Takes untrusted bytes: it allocates only for what is really there, and throws Error on anything else.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  template <typename... T>
  void operator()(T&... values) {
    (get(values), ...);
  }

  template <typename T>
  T next() {
    T value{};
    get(value);
    return value;
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  static Error malformed() { return {Fault::protocol, "a record is cut short or malformed"}; }

  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw malformed();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <Number T>
  void get(T& number) {
    std::memcpy(&number, take(sizeof number).data(), sizeof number);
  }
  void get(bool& flag) {
    const auto byte = next<std::uint8_t>();
    if (byte > 1) throw malformed();
    flag = byte == 1;
  }
  void get(Label& label) { label = next<bool>() ? Label::spam : Label::ham; }
  void get(Time& time) { time = Time(Time::duration(next<Time::rep>())); }
  void get(std::string& text) { text = take(next<std::uint32_t>()); }
  template <typename T>
  void get(std::optional<T>& value) {
    if (next<bool>()) value = next<T>();
  }
  template <typename T, std::size_t size>
  void get(std::array<T, size>& values) {
    for (T& value : values) get(value);
  }
  template <typename T>
  void get(std::vector<T>& values) {
    for (auto count = next<std::uint32_t>(); count > 0; --count) get(values.emplace_back());
  }
  template <typename Key, typename T, typename Order>
  void get(std::map<Key, T, Order>& values) {
    for (auto count = next<std::uint32_t>(); count > 0; --count)
      get(values.emplace_hint(values.end(), next<Key>(), T{})->second);
  }
  template <typename T>
  void get(T& record) {
    std::apply(*this, Layout<T>::of(record));
  }

  std::string_view rest_;
};

template <typename... T>
std::string encode(const T&... values) {
  Encoder encoder;
  encoder(values...);
  return std::move(encoder.bytes);
}

}  // namespace junkd::codec
