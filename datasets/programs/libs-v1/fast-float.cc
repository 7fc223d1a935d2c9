// Parses decimal numbers of up to 40 digits with fast_float, and samples them against strtod.
#include <fast_float/fast_float.h>

#include <cstring>

#include "harness.h"

namespace {

char* WriteNumber(Rng* rng, char* out) {
  if (rng_below(rng, 2) == 0) *out++ = '-';
  int digits = 2 + rng_below(rng, rng_below(rng, 4) == 0 ? 39 : 12);
  int point = 1 + rng_below(rng, digits - 1);
  for (int i = 0; i < digits; i++) {
    if (i == point) *out++ = '.';
    *out++ = '0' + rng_below(rng, 10);
  }
  if (rng_below(rng, 3) == 0) out += snprintf(out, 8, "e%d", rng_below(rng, 500) - 250);
  *out = '\0';
  return out;
}

}  // namespace

int main(int argc, char** argv) {
  constexpr int kCount = 2000;
  static char texts[kCount][56];
  static const char* ends[kCount];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  for (int i = 0; i < kCount; i++) ends[i] = WriteNumber(&rng, texts[i]);
  uint64_t sum = 0;
  for (int64_t step = 0; step < int64_t{50000} * scale; step++) {
    int i = rng_below(&rng, kCount);
    double value = 0;
    check(fast_float::from_chars(texts[i], ends[i], value).ptr == ends[i], "the number parses");
    if (step % 64 == 0) check(value == strtod(texts[i], nullptr), "strtod agrees");
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    sum = mix(sum, bits);
  }
  report("checksum", sum);
  return 0;
}
