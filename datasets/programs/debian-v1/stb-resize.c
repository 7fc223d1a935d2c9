// Enlarges images and shrinks them back with stb_image_resize.
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#include <stb/stb_image_resize.h>

#include "inputs.h"

enum { kSide = 96, kLarge = 170, kBytes = 3 * kSide * kSide };

int main(int argc, char** argv) {
  static uint8_t original[kBytes], large[3 * kLarge * kLarge], restored[kBytes];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t brightness = 0;
  uint64_t error = 0;
  for (int round = 0; round < scale; round++) {
    fill_image(&rng, original, kSide);
    check(stbir_resize_uint8(original, kSide, kSide, 0, large, kLarge, kLarge, 0, 3), "it grows");
    check(stbir_resize_uint8(large, kLarge, kLarge, 0, restored, kSide, kSide, 0, 3), "it shrinks");
    for (int i = 0; i < kBytes; i++) {
      brightness += restored[i];
      error += abs(restored[i] - original[i]);
    }
  }
  // The filters work in floating point, so single pixels can differ between machines.
  double samples = (double)kBytes * scale;
  check(error < 2 * samples, "the image survives");
  printf("brightness %.2f\nerror %.2f\n", brightness / samples, error / samples);
  return 0;
}
