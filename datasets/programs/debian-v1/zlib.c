// Deflates and inflates text with zlib, at each compression level in turn.
#include "zlib.h"

#include <string.h>

#include "inputs.h"

enum { kSize = 8000 };

int main(int argc, char** argv) {
  static uint8_t text[kSize], packed[2 * kSize], unpacked[kSize];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t bytes = 0;
  uint64_t sum = 0;
  for (int round = 0; round < 10 * scale; round++) {
    fill_text(&rng, text, kSize);
    uLongf size = sizeof packed;
    uLongf restored = sizeof unpacked;
    check(compress2(packed, &size, text, kSize, round % 10) == Z_OK, "it deflates");
    check(uncompress(unpacked, &restored, packed, size) == Z_OK, "it inflates");
    check(restored == kSize && memcmp(text, unpacked, kSize) == 0, "the round trip keeps the text");
    bytes += size;
    sum = mix(sum, crc32(0, packed, size));
  }
  report("bytes", bytes);
  report("checksum", sum);
  return 0;
}
