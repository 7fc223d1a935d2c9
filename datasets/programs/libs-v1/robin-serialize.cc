// Saves a tsl::robin_map to bytes and restores it.
#include <tsl/robin_map.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

using Prices = tsl::robin_map<uint64_t, double>;

namespace {

using Entry = std::pair<uint64_t, double>;

struct Saver {
  template <typename T>
  void operator()(const T& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  std::string bytes;
};

struct Loader {
  template <typename T>
  T operator()() {
    if constexpr (std::is_same_v<T, Entry>) {
      return {operator()<uint64_t>(), operator()<double>()};
    } else {
      T value;
      if (bytes.size() < sizeof value) throw std::length_error("truncated map");
      bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
      bytes.remove_prefix(sizeof value);
      return value;
    }
  }
  std::string_view bytes;
};

}  // namespace

std::string SavePrices(const Prices& prices) {
  Saver saver;
  prices.serialize(saver);
  return std::move(saver.bytes);
}

Prices LoadPrices(std::string_view bytes, bool same_hash) {
  Loader loader{bytes};
  return Prices::deserialize(loader, same_hash);
}
