#ifndef OPTGYM_SERVICE_ENV_WIRE_H_
#define OPTGYM_SERVICE_ENV_WIRE_H_

#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

// The encoding between the daemon and its workers: varints, and structs field by field. It is never
// stored, and has no version of its own: see kProtocolVersion. Protobuf would more than treble the
// cost of a worker's fork().
namespace optgym::wire {

// Specialised for each struct by OPTGYM_WIRE_FIELDS.
template <typename T>
struct Fields;

#define OPTGYM_WIRE_FIELDS(Type, ...) \
  template <>                         \
  struct wire::Fields<Type> {         \
    static auto Of(auto& value) {     \
      auto& [__VA_ARGS__] = value;    \
      return std::tie(__VA_ARGS__);   \
    }                                 \
  }

template <typename T>
concept Integer = std::is_integral_v<T> || std::is_enum_v<T>;

// Appends encoded values to a string, which it borrows. For one thread.
class Writer {
 public:
  explicit Writer(std::string& out) : out_(out) {}

  void Put(Integer auto value) {
    auto bits = static_cast<uint64_t>(value);
    for (; bits >= 0x80; bits >>= 7) out_.push_back(static_cast<char>(bits | 0x80));
    out_.push_back(static_cast<char>(bits));
  }
  void Put(double value) { Put(std::bit_cast<uint64_t>(value)); }
  void Put(const std::string& value) {
    Put(value.size());
    out_.append(value);
  }
  template <typename T>
  void Put(const std::optional<T>& value) {
    Put(value.has_value());
    if (value) Put(*value);
  }
  template <typename T>
  void Put(const std::vector<T>& values) {
    Put(values.size());
    for (const T& value : values) Put(value);
  }
  template <typename T>
  void Put(const std::map<std::string, T>& values) {
    Put(values.size());
    for (const auto& [key, value] : values) {
      Put(key);
      Put(value);
    }
  }
  template <typename... Ts>
  void Put(const std::variant<Ts...>& value) {
    Put(value.index());
    std::visit([&](const auto& held) { Put(held); }, value);
  }
  template <typename T>
    requires std::is_class_v<T>
  void Put(const T& value) {
    if constexpr (!std::is_empty_v<T>) {
      std::apply([&](const auto&... field) { (Put(field), ...); }, Fields<T>::Of(value));
    }
  }

 private:
  std::string& out_;
};

// Reads bytes from a process that may have been corrupted, so it checks every length. It borrows
// the bytes. For one thread.
class Reader {
 public:
  explicit Reader(std::string_view in) : in_(in) {}

  bool ReadAll() const { return ok_ && in_.empty(); }

  template <Integer T>
  void Get(T& value) {
    value = static_cast<T>(Varint());
  }
  void Get(double& value) { value = std::bit_cast<double>(Varint()); }
  void Get(std::string& value) {
    value = in_.substr(0, Length());
    in_.remove_prefix(value.size());
  }
  template <typename T>
  void Get(std::optional<T>& value) {
    if (Varint() != 0) Get(value.emplace());
  }
  template <typename T>
  void Get(std::vector<T>& values) {
    const size_t length = Length();
    values.clear();
    if constexpr (std::is_arithmetic_v<T>) values.reserve(length);
    for (size_t i = 0; i < length && ok_; ++i) Get(values.emplace_back());
  }
  template <typename T>
  void Get(std::map<std::string, T>& values) {
    for (size_t left = Length(); left > 0 && ok_; --left) {
      std::string key;
      Get(key);
      Get(values[key]);
    }
  }
  template <typename... Ts>
  void Get(std::variant<Ts...>& value) {
    uint64_t index = Varint();
    ok_ &= index < sizeof...(Ts);
    ((index-- == 0 ? Get(value.template emplace<Ts>()) : void()), ...);
  }
  template <typename T>
    requires std::is_class_v<T>
  void Get(T& value) {
    if constexpr (!std::is_empty_v<T>) {
      std::apply([&](auto&... field) { (Get(field), ...); }, Fields<T>::Of(value));
    }
  }

 private:
  uint64_t Varint() {
    uint64_t bits = 0;
    for (int shift = 0; shift < 64 && !in_.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(in_.front());
      in_.remove_prefix(1);
      bits |= static_cast<uint64_t>(byte & 0x7f) << shift;
      if (byte < 0x80) return bits;
    }
    ok_ = false;
    return 0;
  }
  // Every element takes at least one byte.
  size_t Length() {
    const uint64_t length = Varint();
    ok_ &= length <= in_.size();
    return ok_ ? length : 0;
  }

  std::string_view in_;
  bool ok_ = true;
};

template <typename T>
std::string Encode(const T& value) {
  std::string bytes;
  Writer(bytes).Put(value);
  return bytes;
}

template <typename T>
std::optional<T> Decode(std::string_view bytes) {
  T value{};
  Reader reader(bytes);
  reader.Get(value);
  return reader.ReadAll() ? std::optional<T>(std::move(value)) : std::nullopt;
}

}  // namespace optgym::wire

#endif  // OPTGYM_SERVICE_ENV_WIRE_H_
