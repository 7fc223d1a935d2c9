// Counts words with the string hash maps and growing arrays of stb_ds.
#define STB_DS_IMPLEMENTATION
#include <stb/stb_ds.h>

#include "harness.h"

typedef struct {
  char* key;
  int value;
} Count;

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    Count* counts = NULL;
    int* dropped = NULL;
    int total = 0;
    sh_new_strdup(counts);
    for (int step = 0; step < 15000; step++) {
      char word[8] = {0};
      for (int i = rng_below(&rng, 6); i >= 0; i--) word[i] = 'a' + rng_below(&rng, 5);
      int count = shget(counts, word);
      if (count > 0 && rng_below(&rng, 8) == 0) {
        arrput(dropped, count);
        (void)shdel(counts, word);
      } else {
        shput(counts, word, count + 1);
        total++;
      }
    }
    for (int i = 0; i < arrlen(dropped); i++) total -= dropped[i];
    for (int i = 0; i < shlen(counts); i++) {
      total -= counts[i].value;
      sum = mix(sum, counts[i].value);
    }
    check(total == 0, "no word is lost");
    arrfree(dropped);
    shfree(counts);
  }
  report("checksum", sum);
  return 0;
}
