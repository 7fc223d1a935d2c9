// Generated inputs for the compressors and image codecs of this set.
#ifndef OPTGYM_INPUTS_H_
#define OPTGYM_INPUTS_H_

#include "harness.h"

// Fills `text` with common words and the occasional random byte.
static inline void fill_text(Rng* rng, uint8_t* text, int size) {
  static const char* const kWords[] = {"the ",   "harbour ", "lights ", "were ", "dim, ", "and ",
                                       "ships ", "came ",    "slowly ", "in.\n", "a ",    "tide ",
                                       "of ",    "grey ",    "water ",  "rose "};
  for (int at = 0; at < size;) {
    if (rng_below(rng, 16) == 0) text[at++] = (uint8_t)rng_next(rng);
    const char* word = kWords[rng_below(rng, sizeof kWords / sizeof *kWords)];
    while (*word != '\0' && at < size) text[at++] = *word++;
  }
}

// Fills a square RGB image with gradients and a little noise.
static inline void fill_image(Rng* rng, uint8_t* pixels, int side) {
  int tilt = 1 + rng_below(rng, 4);
  for (int y = 0; y < side; y++) {
    for (int x = 0; x < side; x++) {
      for (int channel = 0; channel < 3; channel++) {
        *pixels++ = abs((x * tilt + y * channel) % 480 - 240) + rng_below(rng, 4);
      }
    }
  }
}

#endif  // OPTGYM_INPUTS_H_
