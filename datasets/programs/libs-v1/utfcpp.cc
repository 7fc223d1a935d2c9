// Converts text between UTF-32, UTF-8 and UTF-16 with the checked functions of utfcpp.
#include <utf8.h>

#include "harness.h"

int main(int argc, char** argv) {
  constexpr int kLength = 2000;
  static constexpr char32_t kBlocks[] = {0x20, 0x20, 0x400, 0x4e00, 0x1f600};
  static char32_t original[kLength], decoded[kLength];
  static char narrow[4 * kLength], rebuilt[4 * kLength];
  static char16_t wide[2 * kLength];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t units = 0;
  uint64_t sum = 0;
  for (int round = 0; round < 15 * scale; round++) {
    for (char32_t& point : original) {
      point = kBlocks[rng_below(&rng, 5)];
      point += rng_below(&rng, 80);
    }
    char* narrow_end = utf8::utf32to8(original, original + kLength, narrow);
    char16_t* wide_end = utf8::utf8to16(narrow, narrow_end, wide);
    char* rebuilt_end = utf8::utf16to8(wide, wide_end, rebuilt);
    check(utf8::utf8to32(rebuilt, rebuilt_end, decoded) == decoded + kLength, "the length is kept");
    for (int i = 0; i < kLength; i++) check(decoded[i] == original[i], "the text is kept");
    units += wide_end - wide;
    sum = mix_bytes(sum, narrow, narrow_end - narrow);
  }
  report("utf16-units", units);
  report("checksum", sum);
  return 0;
}
