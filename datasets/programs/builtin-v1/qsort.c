// Quicksort with a median-of-three pivot and insertion sort for short ranges.
#include "harness.h"

enum { kCount = 20000, kShortRange = 12 };

static void swap(int* a, int* b) {
  int saved = *a;
  *a = *b;
  *b = saved;
}

static void insertion_sort(int* items, int count) {
  for (int i = 1; i < count; i++) {
    int item = items[i];
    int j = i;
    for (; j > 0 && items[j - 1] > item; j--) items[j] = items[j - 1];
    items[j] = item;
  }
}

static int median_of_three(int* low, int* middle, int* high) {
  if (*middle < *low) swap(middle, low);
  if (*high < *low) swap(high, low);
  if (*high < *middle) swap(high, middle);
  return *middle;
}

// Returns the size of the left part, whose items are no greater than those of the right part.
static int partition(int* items, int count) {
  int pivot = median_of_three(items, items + count / 2, items + count - 1);
  int left = 0;
  int right = count - 1;
  for (;;) {
    while (items[++left] < pivot) continue;
    while (items[--right] > pivot) continue;
    if (left >= right) return left;
    swap(items + left, items + right);
  }
}

static void quicksort(int* items, int count) {
  while (count > kShortRange) {
    int split = partition(items, count);
    quicksort(items, split);
    items += split;
    count -= split;
  }
  insertion_sort(items, count);
}

// A hash that does not depend on the order of the items.
static uint64_t multiset_hash(const int* items, int count) {
  uint64_t hash = 0;
  for (int i = 0; i < count; i++) hash += mix(mix(0, items[i]), 0);
  return hash;
}

int main(int argc, char** argv) {
  static int items[kCount];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    int distinct = round % 4 == 3 ? 100 : 1000000;
    for (int i = 0; i < kCount; i++) items[i] = rng_below(&rng, distinct);
    uint64_t before = multiset_hash(items, kCount);
    quicksort(items, kCount);
    check(multiset_hash(items, kCount) == before, "no item is lost");
    for (int i = 0; i < kCount; i++) {
      check(i == 0 || items[i - 1] <= items[i], "the items are sorted");
      sum = mix(sum, items[i]);
    }
  }
  report("median", items[kCount / 2]);
  report("checksum", sum);
  return 0;
}
