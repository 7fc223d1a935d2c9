// Multiplies integer polynomials with an iterative radix-2 fast Fourier transform.
#include <math.h>

#include "harness.h"

enum { kBits = 11, kPoints = 1 << kBits };

typedef struct {
  double re;
  double im;
} Complex;

static Complex roots[kPoints / 2];

static Complex times(Complex a, Complex b) {
  return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static int reverse_bits(int index) {
  int reversed = 0;
  for (int bit = 0; bit < kBits; bit++) reversed |= (index >> bit & 1) << (kBits - 1 - bit);
  return reversed;
}

static void transform(Complex* data) {
  for (int i = 0; i < kPoints; i++) {
    int j = reverse_bits(i);
    if (j <= i) continue;
    Complex saved = data[i];
    data[i] = data[j];
    data[j] = saved;
  }
  for (int half = 1; half < kPoints; half *= 2) {
    int stride = kPoints / (2 * half);
    for (Complex* block = data; block < data + kPoints; block += 2 * half) {
      for (int k = 0; k < half; k++) {
        Complex even = block[k];
        Complex odd = times(block[k + half], roots[k * stride]);
        block[k] = (Complex){even.re + odd.re, even.im + odd.im};
        block[k + half] = (Complex){even.re - odd.re, even.im - odd.im};
      }
    }
  }
}

// Fills the lower half with random coefficients and returns the polynomial's value at 3.
static uint64_t random_polynomial(Rng* rng, Complex* data) {
  uint64_t value = 0;
  for (int i = kPoints - 1; i >= 0; i--) {
    int coefficient = i < kPoints / 2 ? rng_below(rng, 1000) : 0;
    data[i] = (Complex){coefficient, 0};
    value = 3 * value + coefficient;
  }
  return value;
}

int main(int argc, char** argv) {
  static Complex a[kPoints], b[kPoints];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  for (int k = 0; k < kPoints / 2; k++) {
    double angle = -2 * acos(-1) * k / kPoints;
    roots[k] = (Complex){cos(angle), sin(angle)};
  }
  uint64_t sum = 0;
  for (int round = 0; round < 15 * scale; round++) {
    uint64_t expected = random_polynomial(&rng, a);
    expected *= random_polynomial(&rng, b);
    transform(a);
    transform(b);
    for (int i = 0; i < kPoints; i++) a[i] = times(a[i], b[i]);
    transform(a);  // Read backwards, this is the inverse transform.
    uint64_t value = 0;
    for (int i = 1; i <= kPoints; i++) value = 3 * value + llround(a[i % kPoints].re / kPoints);
    check(value == expected, "the product has the right value at 3");
    sum = mix(sum, value);
  }
  report("checksum", sum);
  return 0;
}
