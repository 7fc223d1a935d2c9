// Encodes and decodes a synthetic voice with the GSM 06.10 speech codec.
#include "gsm.h"

#include "harness.h"

enum { kSamples = 160 };

// A triangle wave of random pitch, with noise.
static void synthesise(Rng* rng, int* phase, gsm_signal* samples) {
  int pitch = 300 + rng_below(rng, 200);
  for (int i = 0; i < kSamples; i++) {
    *phase = (*phase + pitch) % 16000;
    samples[i] = abs(*phase - 8000) - 4000 + rng_below(rng, 200);
  }
}

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  gsm encoder = gsm_create();
  gsm decoder = gsm_create();
  check(encoder != NULL && decoder != NULL, "there is memory");
  int phase = 0;
  uint64_t signal = 0;
  uint64_t error = 0;
  uint64_t sum = 0;
  for (int i = 0; i < 100 * scale; i++) {
    gsm_signal original[kSamples], decoded[kSamples];
    gsm_frame frame;
    synthesise(&rng, &phase, original);
    gsm_encode(encoder, original, frame);
    check(gsm_decode(decoder, frame, decoded) == 0, "the frame decodes");
    for (int j = 0; j < kSamples; j++) {
      signal += abs(original[j]);
      error += abs(original[j] - decoded[j]);
    }
    sum = mix_bytes(sum, frame, sizeof frame);
  }
  check(error < signal / 2, "the decoded voice resembles the original");
  gsm_destroy(encoder);
  gsm_destroy(decoder);
  report("error", error);
  report("checksum", sum);
  return 0;
}
