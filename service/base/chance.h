#ifndef OPTGYM_SERVICE_BASE_CHANCE_H_
#define OPTGYM_SERVICE_BASE_CHANCE_H_

#include <cstdint>
#include <iterator>
#include <random>

namespace optgym {

// Random choices that a seed repeats. Not for secrets, and not thread-safe.
class Chance {
 public:
  explicit Chance(uint64_t seed) : bits_(seed) {}

  size_t Below(size_t bound) { return bits_() % bound; }
  bool Percent(size_t percent) { return Below(100) < percent; }
  const auto& From(const auto& items) { return items[Below(std::size(items))]; }

 private:
  std::mt19937_64 bits_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BASE_CHANCE_H_
