// Levenshtein distance by dynamic programming, with a traceback that replays the edits.
#include <string.h>

#include "harness.h"

enum { kLength = 400, kMaxLength = 2 * kLength };

static uint16_t cost[kLength + 1][kMaxLength + 1];

static int min3(int a, int b, int c) {
  int least = a < b ? a : b;
  return least < c ? least : c;
}

static int fill_costs(const uint8_t* from, int rows, const uint8_t* to, int columns) {
  for (int j = 0; j <= columns; j++) cost[0][j] = j;
  for (int i = 1; i <= rows; i++) {
    cost[i][0] = i;
    for (int j = 1; j <= columns; j++) {
      int replace = cost[i - 1][j - 1] + (from[i - 1] != to[j - 1]);
      cost[i][j] = min3(replace, cost[i - 1][j] + 1, cost[i][j - 1] + 1);
    }
  }
  return cost[rows][columns];
}

// Applies a cheapest list of edits to `from`, back to front, and returns the length of the list.
static int replay(const uint8_t* from, int i, const uint8_t* to, int j, uint8_t* out) {
  int edits = 0;
  while (i > 0 || j > 0) {
    if (i > 0 && j > 0 && from[i - 1] == to[j - 1]) {
      out[--j] = from[--i];
      continue;
    }
    edits++;
    if (i > 0 && cost[i][j] == cost[i - 1][j] + 1) {
      i--;
      continue;
    }
    if (i > 0 && cost[i][j] == cost[i - 1][j - 1] + 1) i--;
    j--;
    out[j] = to[j];
  }
  return edits;
}

static int mutate(Rng* rng, const uint8_t* from, uint8_t* to) {
  int size = 0;
  for (int i = 0; i < kLength; i++) {
    int choice = rng_below(rng, 16);
    if (choice < 2) to[size++] = rng_below(rng, 4);
    if (choice != 1 && choice != 2) to[size++] = from[i];
  }
  return size;
}

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint8_t from[kLength], to[kMaxLength], rebuilt[kMaxLength];
  uint64_t total = 0;
  uint64_t sum = 0;
  for (int pair = 0; pair < 6 * scale; pair++) {
    for (int i = 0; i < kLength; i++) from[i] = rng_below(&rng, 4);
    int size = mutate(&rng, from, to);
    int distance = fill_costs(from, kLength, to, size);
    check(replay(from, kLength, to, size, rebuilt) == distance, "the traceback is cheapest");
    check(memcmp(rebuilt, to, size) == 0, "the edits give the target");
    total += distance;
    sum = mix(sum, distance);
  }
  report("edits", total);
  report("checksum", sum);
  return 0;
}
