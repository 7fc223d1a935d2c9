// Makes QR codes of text.
#include "qrcodegen.h"

#include "inputs.h"

int main(int argc, char** argv) {
  static uint8_t code[qrcodegen_BUFFER_LEN_MAX], scratch[qrcodegen_BUFFER_LEN_MAX];
  static char text[200];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    fill_words(&rng, text, sizeof text - 1);
    check(qrcodegen_encodeText(text, scratch, code, qrcodegen_Ecc_MEDIUM, 1, 40,
                               qrcodegen_Mask_AUTO, true),
          "it encodes");
    for (int at = 0; at < qrcodegen_getSize(code); at++)
      sum = mix(sum, qrcodegen_getModule(code, at, at));
  }

  report("checksum", sum);
  return 0;
}
