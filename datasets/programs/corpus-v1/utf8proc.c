// Normalises and folds Unicode text with utf8proc.
#include "utf8proc.h"

#include "inputs.h"

enum { kCharacters = 8000 };

int main(int argc, char** argv) {
  static uint8_t text[4 * kCharacters];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    utf8proc_ssize_t size = 0;
    for (int i = 0; i < kCharacters; i++)
      size += utf8proc_encode_char(0x41 + rng_below(&rng, i % 2 ? 0x30 : 0x480), text + size);
    uint8_t* folded = NULL;
    size =
        utf8proc_map(text, size, &folded, UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
    check(size > 0, "it maps");
    sum = mix_bytes(sum, folded, size);
    free(folded);
  }

  report("checksum", sum);
  return 0;
}
