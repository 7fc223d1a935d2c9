// The 64-bit XXH3 over keys of very different lengths, in one call and as a stream.
#include <xxhash.h>

#include "harness.h"

enum { kSize = 4096 };

int main(int argc, char** argv) {
  static uint8_t data[kSize];
  static XXH3_state_t state;
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  for (int i = 0; i < kSize; i++) data[i] = (uint8_t)rng_next(&rng);
  uint64_t sum = 0;
  for (int i = 0; i < 8000 * scale; i++) {
    int size = rng_below(&rng, kSize >> rng_below(&rng, 10));
    int split = rng_below(&rng, size + 1);
    uint64_t seed = rng_next(&rng);
    uint64_t hash = XXH3_64bits_withSeed(data, size, seed);
    XXH3_64bits_reset_withSeed(&state, seed);
    XXH3_64bits_update(&state, data, split);
    XXH3_64bits_update(&state, data + split, size - split);
    check(hash == XXH3_64bits_digest(&state), "the streamed hash agrees");
    sum = mix(sum, hash);
  }
  report("checksum", sum);
  return 0;
}
