// Compresses text with Zopfli.
#include "zopfli.h"

#include "inputs.h"

enum { kSize = 3000 };

int main(int argc, char** argv) {
  static char text[kSize];
  ZopfliOptions options;
  ZopfliInitOptions(&options);
  options.numiterations = 2;
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    fill_words(&rng, text, kSize);
    unsigned char* packed = NULL;
    size_t size = 0;
    ZopfliCompress(&options, ZOPFLI_FORMAT_ZLIB, (unsigned char*)text, kSize, &packed, &size);
    sum = mix_bytes(sum, packed, size);
    free(packed);
  }

  report("checksum", sum);
  return 0;
}
