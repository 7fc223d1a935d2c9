// Formats integers, strings and floating-point numbers with stb_sprintf.
#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_sprintf.h>

#include "harness.h"

int main(int argc, char** argv) {
  static const char kUnits[][12] = {"metres", "kg", "seconds"};
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int row = 0; row < 4000 * scale; row++) {
    int number = rng_below(&rng, 2000000) - 1000000;
    unsigned bits = rng_next(&rng);
    double real = number / 64.0;
    char line[128];
    int size = stbsp_snprintf(line, sizeof line, "%+9d %#x %.6f %.12g %-8s|", number, bits, real,
                              real, kUnits[bits % 3]);
    check(strtol(line, NULL, 10) == number, "the number reads back");
    sum = mix_bytes(sum, line, size);
  }
  report("checksum", sum);
  return 0;
}
