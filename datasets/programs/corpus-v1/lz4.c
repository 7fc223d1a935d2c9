// Compresses text with both of LZ4's compressors, and restores it.
#include "lz4.h"

#include "inputs.h"
#include "lz4hc.h"

enum { kSize = 60000 };

int main(int argc, char** argv) {
  static char text[kSize], packed[2 * kSize], unpacked[kSize];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    fill_words(&rng, text, kSize);
    for (int level = 0; level < 6; level++) {
      int size = level < 5 ? LZ4_compress_fast(text, packed, kSize, sizeof packed, 1 + level)
                           : LZ4_compress_HC(text, packed, kSize, sizeof packed, 4);
      check(LZ4_decompress_safe(packed, unpacked, size, kSize) == kSize, "it decompresses");
      check(memcmp(text, unpacked, kSize) == 0, "the round trip keeps the text");
      sum = mix(sum, size);
    }
  }

  report("checksum", sum);
  return 0;
}
