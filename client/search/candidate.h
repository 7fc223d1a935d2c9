#ifndef OPTGYM_CLIENT_SEARCH_CANDIDATE_H_
#define OPTGYM_CLIENT_SEARCH_CANDIDATE_H_

#include <chrono>
#include <cmath>
#include <random>
#include <string>
#include <vector>

namespace optgym::search {

using Clock = std::chrono::steady_clock;

// An episode's actions: pipelines in llvm-passes, and elsewhere indices or names.
using Candidate = std::vector<std::string>;

struct Scored {
  Candidate candidate;
  double cost = INFINITY;  // Lower is better. Infinite if it failed.
};

// A search's random numbers.
class Chance {
 public:
  explicit Chance(uint64_t seed) : bits_(seed) {}

  size_t Below(size_t bound) { return bits_() % bound; }
  bool Percent(size_t percent) { return Below(100) < percent; }
  const auto& From(const auto& items) { return items[Below(std::size(items))]; }

 private:
  std::mt19937_64 bits_;
};

inline double SecondsSince(Clock::time_point then) {
  return std::chrono::duration<double>(Clock::now() - then).count();
}

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_CANDIDATE_H_
