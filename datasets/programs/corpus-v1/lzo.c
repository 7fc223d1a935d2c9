// Compresses text with miniLZO, and restores it.
#include "inputs.h"
#include "minilzo.h"

enum { kSize = 60000 };

int main(int argc, char** argv) {
  static unsigned char text[kSize], packed[2 * kSize], unpacked[kSize];
  static lzo_align_t work[LZO1X_1_MEM_COMPRESS / sizeof(lzo_align_t) + 1];
  check(lzo_init() == LZO_E_OK, "it starts");
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    fill_words(&rng, (char*)text, kSize);
    for (int skip = 0; skip < 8; skip++) {
      lzo_uint size = sizeof packed;
      lzo_uint restored = sizeof unpacked;
      lzo1x_1_compress(text + skip, kSize - skip, packed, &size, work);
      check(lzo1x_decompress_safe(packed, size, unpacked, &restored, NULL) == LZO_E_OK,
            "it decompresses");
      check(memcmp(text + skip, unpacked, restored) == 0, "the round trip keeps the text");
      sum = mix(sum, size);
    }
  }

  report("checksum", sum);
  return 0;
}
