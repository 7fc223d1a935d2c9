// Compresses and decompresses text with libbzip2.
#include <string.h>

#include "bzlib.h"
#include "inputs.h"

enum { kSize = 20000 };

// libbzip2 calls this when it is built without stdio.
void bz_internal_error(int code) { check(code == 0, "libbzip2 is consistent"); }

int main(int argc, char** argv) {
  static char text[kSize], packed[2 * kSize], unpacked[kSize];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t bytes = 0;
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    fill_text(&rng, (uint8_t*)text, kSize);
    unsigned size = sizeof packed;
    unsigned restored = sizeof unpacked;
    check(BZ2_bzBuffToBuffCompress(packed, &size, text, kSize, 1, 0, 0) == BZ_OK, "it compresses");
    int small = round % 4 == 3;
    int status = BZ2_bzBuffToBuffDecompress(unpacked, &restored, packed, size, small, 0);
    check(status == BZ_OK && restored == kSize, "it decompresses");
    check(memcmp(text, unpacked, kSize) == 0, "the round trip keeps the text");
    bytes += size;
    sum = mix_bytes(sum, packed, size);
  }
  report("bytes", bytes);
  report("checksum", sum);
  return 0;
}
