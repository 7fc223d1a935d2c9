// Encodes images as PNG with stb_image_write and decodes them with stb_image.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <string.h>

#include "inputs.h"

enum { kSide = 64 };

int main(int argc, char** argv) {
  static uint8_t pixels[3 * kSide * kSide];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    fill_image(&rng, pixels, kSide);
    int size = 0, width = 0, height = 0;
    uint8_t* png = stbi_write_png_to_mem(pixels, 3 * kSide, kSide, kSide, 3, &size);
    check(png != NULL, "the image encodes");
    uint8_t* decoded = stbi_load_from_memory(png, size, &width, &height, NULL, 3);
    check(decoded != NULL && width == kSide && height == kSide, "the image decodes");
    check(memcmp(pixels, decoded, sizeof pixels) == 0, "the round trip keeps the pixels");
    sum = mix_bytes(sum, png, size);
    stbi_image_free(decoded);
    free(png);
  }
  report("checksum", sum);
  return 0;
}
