// Counts and erases integer keys in a tsl::robin_map.
#include <tsl/robin_map.h>

#include <vector>

#include "harness.h"

namespace {

struct Scramble {
  size_t operator()(int key) const { return mix(0, key) >> 32; }
};

}  // namespace

int main(int argc, char** argv) {
  constexpr int kKeys = 20000;
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    tsl::robin_map<int, int, Scramble> counts;
    std::vector<int> expected(kKeys);
    for (int step = 0; step < 50000; step++) {
      int key = rng_below(&rng, kKeys);
      if (rng_below(&rng, 4) == 0) {
        check((counts.erase(key) > 0) == (expected[key] > 0), "only present keys are erased");
        expected[key] = 0;
      } else {
        check(++counts[key] == ++expected[key], "the counts are right");
      }
    }
    for (auto [key, count] : counts) sum += mix(key, count);
  }
  report("checksum", sum);
  return 0;
}
