// Plumbing shared by the programs of this set, in C and C++: scale, random numbers, checksums.
#ifndef OPTGYM_HARNESS_H_
#define OPTGYM_HARNESS_H_

#include <inttypes.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// Exits with status 1 unless `ok`.
static inline void check(int ok, const char* what) {
  if (!ok) {
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
  }
}

// Returns argv[1], to which the run time is about proportional, or 1 if there is none.
static inline int parse_scale(int argc, char** argv) {
  if (argc < 2) return 1;
  char* end;
  long scale = strtol(argv[1], &end, 10);
  check(*end == '\0' && scale >= 1 && scale <= 1000000, "the scale is from 1 to 1000000");
  return (int)scale;
}

// A linear congruential generator.
typedef struct {
  uint64_t state;
} Rng;

// The seed is volatile so that the optimiser cannot compute a program's input.
static inline void rng_init(Rng* rng) {
  volatile uint64_t seed = 20240229;
  rng->state = seed;
}

static inline uint32_t rng_next(Rng* rng) {
  rng->state = rng->state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(rng->state >> 32);
}

// Returns an integer in [0, bound).
static inline int rng_below(Rng* rng, int bound) { return (int)(rng_next(rng) % (uint32_t)bound); }

// Returns a number in [0, 1).
static inline double rng_unit(Rng* rng) { return rng_next(rng) / 4294967296.0; }

// Folds `value` into a checksum that depends on the order of the values.
static inline uint64_t mix(uint64_t sum, uint64_t value) {
  return (sum ^ (sum >> 29) ^ value) * 0x9e3779b97f4a7c15u + 1;
}

static inline uint64_t mix_bytes(uint64_t sum, const void* data, size_t size) {
  const unsigned char* bytes = (const unsigned char*)data;
  for (size_t i = 0; i < size; i++) sum = mix(sum, bytes[i]);
  return sum;
}

static inline void report(const char* label, uint64_t value) {
  printf("%s %" PRIu64 "\n", label, value);
}

#endif  // OPTGYM_HARNESS_H_
