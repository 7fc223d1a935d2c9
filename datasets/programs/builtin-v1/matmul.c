// Tiled integer matrix multiplication, verified by Freivalds' randomised test.
#include <string.h>

#include "harness.h"

enum { kOrder = 120, kTile = 32 };

// Arithmetic is modulo 2^32.
typedef struct {
  uint32_t at[kOrder][kOrder];
} Matrix;

static int tile_end(int start) { return start + kTile < kOrder ? start + kTile : kOrder; }

static void multiply_tile(const Matrix* a, const Matrix* b, Matrix* c, int i0, int k0, int j0) {
  for (int i = i0; i < tile_end(i0); i++) {
    for (int k = k0; k < tile_end(k0); k++) {
      uint32_t factor = a->at[i][k];
      for (int j = j0; j < tile_end(j0); j++) c->at[i][j] += factor * b->at[k][j];
    }
  }
}

static void multiply(const Matrix* a, const Matrix* b, Matrix* c) {
  memset(c, 0, sizeof *c);
  for (int i = 0; i < kOrder; i += kTile) {
    for (int k = 0; k < kOrder; k += kTile) {
      for (int j = 0; j < kOrder; j += kTile) multiply_tile(a, b, c, i, k, j);
    }
  }
}

static void apply(const Matrix* a, const uint32_t* x, uint32_t* y) {
  for (int i = 0; i < kOrder; i++) {
    uint32_t dot = 0;
    for (int j = 0; j < kOrder; j++) dot += a->at[i][j] * x[j];
    y[i] = dot;
  }
}

static int is_product(Rng* rng, const Matrix* a, const Matrix* b, const Matrix* c) {
  uint32_t x[kOrder], bx[kOrder], abx[kOrder], cx[kOrder];
  for (int i = 0; i < kOrder; i++) x[i] = rng_next(rng);
  apply(b, x, bx);
  apply(a, bx, abx);
  apply(c, x, cx);
  return memcmp(abx, cx, sizeof cx) == 0;
}

static void randomise(Rng* rng, Matrix* a) {
  for (int i = 0; i < kOrder; i++) {
    for (int j = 0; j < kOrder; j++) a->at[i][j] = rng_next(rng);
  }
}

int main(int argc, char** argv) {
  static Matrix a, b, c;
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < 2 * scale; round++) {
    randomise(&rng, &a);
    randomise(&rng, &b);
    multiply(&a, &b, &c);
    check(is_product(&rng, &a, &b, &c), "the product is right");
    for (int i = 0; i < kOrder; i++) {
      for (int j = 0; j < kOrder; j++) sum = mix(sum, c.at[i][j]);
    }
  }
  report("checksum", sum);
  return 0;
}
