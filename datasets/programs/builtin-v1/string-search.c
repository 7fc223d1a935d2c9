// Substring counting with the Knuth-Morris-Pratt, Horspool and shift-and algorithms.
#include <string.h>

#include "harness.h"

enum { kTextSize = 30000, kMaxPattern = 24 };

static int count_kmp(const uint8_t* text, int size, const uint8_t* pattern, int length) {
  int border[kMaxPattern + 1] = {-1};
  for (int i = 0, k = -1; i < length; i++) {
    while (k >= 0 && pattern[k] != pattern[i]) k = border[k];
    border[i + 1] = ++k;
  }
  int count = 0;
  for (int i = 0, k = 0; i < size; i++) {
    while (k >= 0 && pattern[k] != text[i]) k = border[k];
    if (++k == length) {
      count++;
      k = border[k];
    }
  }
  return count;
}

static int count_horspool(const uint8_t* text, int size, const uint8_t* pattern, int length) {
  uint8_t skip[256];
  memset(skip, length, sizeof skip);
  for (int i = 0; i < length - 1; i++) skip[pattern[i]] = length - 1 - i;
  int count = 0;
  for (int at = 0; at + length <= size; at += skip[text[at + length - 1]]) {
    int i = length - 1;
    while (i >= 0 && text[at + i] == pattern[i]) i--;
    count += i < 0;
  }
  return count;
}

static int count_shift_and(const uint8_t* text, int size, const uint8_t* pattern, int length) {
  uint32_t positions[256] = {0};
  for (int i = 0; i < length; i++) positions[pattern[i]] |= 1u << i;
  uint32_t prefixes = 0;
  int count = 0;
  for (int i = 0; i < size; i++) {
    prefixes = (prefixes << 1 | 1) & positions[text[i]];
    count += prefixes >> (length - 1) & 1;
  }
  return count;
}

int main(int argc, char** argv) {
  static uint8_t text[kTextSize];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  for (int i = 0; i < kTextSize; i++) text[i] = "eeettaoin shr"[rng_below(&rng, 13)];
  uint64_t matches = 0;
  uint64_t sum = 0;
  for (int query = 0; query < 10 * scale; query++) {
    int length = 2 + rng_below(&rng, kMaxPattern - 1);
    const uint8_t* pattern = text + rng_below(&rng, kTextSize - length);
    int count = count_kmp(text, kTextSize, pattern, length);
    check(count > 0, "the pattern is found");
    check(count == count_horspool(text, kTextSize, pattern, length), "Horspool agrees");
    check(count == count_shift_and(text, kTextSize, pattern, length), "shift-and agrees");
    matches += count;
    sum = mix(sum, count);
  }
  report("matches", matches);
  report("checksum", sum);
  return 0;
}
