// Transforms signals of a mixed radix there and back, with KISS FFT.
#include <math.h>

#include "inputs.h"
#include "kiss_fft.h"

enum { kSize = 2 * 3 * 4 * 5 * 7 * 4 };

int main(int argc, char** argv) {
  static kiss_fft_cpx signal[kSize], spectrum[kSize];
  kiss_fft_cfg there = kiss_fft_alloc(kSize, 0, NULL, NULL);
  kiss_fft_cfg back = kiss_fft_alloc(kSize, 1, NULL, NULL);
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    for (int i = 0; i < kSize; i++) signal[i] = (kiss_fft_cpx){(float)rng_below(&rng, 100), 0};
    kiss_fft(there, signal, spectrum);
    kiss_fft(back, spectrum, signal);
    for (int i = 0; i < kSize; i += 16) sum = mix(sum, lroundf(signal[i].r / kSize));
  }
  free(there);
  free(back);
  report("checksum", sum);
  return 0;
}
