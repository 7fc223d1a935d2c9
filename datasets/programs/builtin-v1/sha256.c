// A chain of SHA-256 digests, with the round constants derived from their definition.
#include <math.h>
#include <string.h>

#include "harness.h"

enum { kBlockSize = 64, kMaxMessage = 1000 };

static uint32_t initial_state[8];
static uint32_t round_constants[64];

static uint32_t fraction_bits(double x) { return (uint32_t)((x - floor(x)) * 4294967296.0); }

static void derive_constants(void) {
  for (int candidate = 2, found = 0; found < 64; candidate++) {
    int divisor = 2;
    while (candidate % divisor != 0) divisor++;
    if (divisor < candidate) continue;
    if (found < 8) initial_state[found] = fraction_bits(sqrt(candidate));
    round_constants[found++] = fraction_bits(cbrt(candidate));
  }
}

static uint32_t rotate(uint32_t x, int bits) { return x >> bits | x << (32 - bits); }

static void compress(uint32_t* state, const uint8_t* block) {
  uint32_t w[64];
  for (int i = 0; i < 16; i++, block += 4) {
    w[i] = (uint32_t)block[0] << 24 | block[1] << 16 | block[2] << 8 | block[3];
  }
  for (int i = 16; i < 64; i++) {
    uint32_t older = w[i - 15], newer = w[i - 2];
    w[i] = w[i - 16] + w[i - 7] + (rotate(older, 7) ^ rotate(older, 18) ^ older >> 3) +
           (rotate(newer, 17) ^ rotate(newer, 19) ^ newer >> 10);
  }
  uint32_t v[8];
  memcpy(v, state, sizeof v);
  for (int i = 0; i < 64; i++) {
    uint32_t choice = (v[4] & v[5]) | (~v[4] & v[6]);
    uint32_t majority = (v[0] & v[1]) | (v[2] & (v[0] | v[1]));
    uint32_t carry = v[7] + choice + round_constants[i] + w[i] +
                     (rotate(v[4], 6) ^ rotate(v[4], 11) ^ rotate(v[4], 25));
    uint32_t head = carry + majority + (rotate(v[0], 2) ^ rotate(v[0], 13) ^ rotate(v[0], 22));
    for (int j = 7; j > 0; j--) v[j] = v[j - 1];
    v[4] += carry;
    v[0] = head;
  }
  for (int i = 0; i < 8; i++) state[i] += v[i];
}

static void sha256(const uint8_t* message, size_t size, uint32_t* digest) {
  memcpy(digest, initial_state, sizeof initial_state);
  uint64_t bits = (uint64_t)size * 8;
  for (; size >= kBlockSize; size -= kBlockSize, message += kBlockSize) compress(digest, message);
  uint8_t tail[2 * kBlockSize] = {0};
  memcpy(tail, message, size);
  tail[size] = 0x80;
  int padded = size + 9 > kBlockSize ? 2 * kBlockSize : kBlockSize;
  for (int i = 0; i < 8; i++) tail[padded - 1 - i] = (uint8_t)(bits >> 8 * i);
  for (int i = 0; i < padded; i += kBlockSize) compress(digest, tail + i);
}

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  derive_constants();
  uint32_t digest[8];
  sha256((const uint8_t*)"abc", 3, digest);
  check(digest[0] == 0xba7816bfu && digest[7] == 0xf20015adu, "the digest of abc is right");
  uint8_t message[kMaxMessage];
  for (int i = 0; i < kMaxMessage; i++) message[i] = (uint8_t)rng_next(&rng);
  for (int link = 0; link < 600 * scale; link++) {
    for (int i = 0; i < 32; i++) message[i] = (uint8_t)(digest[i / 4] >> 8 * (i % 4));
    sha256(message, 32 + rng_below(&rng, kMaxMessage - 32), digest);
  }
  for (int i = 0; i < 8; i++) printf("%08" PRIx32, digest[i]);
  printf("\n");
  return 0;
}
