#ifndef OPTGYM_SERVICE_BASE_HASH_H_
#define OPTGYM_SERVICE_BASE_HASH_H_

#include <cstdint>
#include <string_view>

namespace optgym {

// A quick 64-bit hash of a sequence, the same in every process. An adversary could make it collide.
// It is a plain value.
class Hash {
 public:
  Hash& Add(uint64_t word) {
    const __uint128_t product = static_cast<__uint128_t>(value_ ^ word) * 0x9e3779b97f4a7c15;
    value_ = (static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64)) +
             0x2545f4914f6cdd1d;
    return *this;
  }
  Hash& Add(std::string_view bytes);

  template <typename... Parts>
    requires(sizeof...(Parts) > 1)
  Hash& Add(const Parts&... parts) {
    return (Add(parts), ...);
  }

  uint64_t value() const { return value_; }

 private:
  uint64_t value_ = 0xd6e8feb86659fd93;
};

template <typename... Parts>
uint64_t HashOf(const Parts&... parts) {
  return Hash().Add(parts...).value();
}

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BASE_HASH_H_
