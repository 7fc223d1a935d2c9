// Solves dense linear systems by LU decomposition with partial pivoting.
#include <math.h>

#include "harness.h"

enum { kOrder = 96 };

typedef double Matrix[kOrder][kOrder];

static void swap_rows(Matrix a, int* origin, int i, int j) {
  for (int k = 0; k < kOrder; k++) {
    double saved = a[i][k];
    a[i][k] = a[j][k];
    a[j][k] = saved;
  }
  int saved = origin[i];
  origin[i] = origin[j];
  origin[j] = saved;
}

// Overwrites `a` with its factors and returns the logarithm of its absolute determinant.
static double decompose(Matrix a, int* origin) {
  double log_determinant = 0;
  for (int i = 0; i < kOrder; i++) origin[i] = i;
  for (int k = 0; k < kOrder; k++) {
    int pivot = k;
    for (int i = k + 1; i < kOrder; i++) {
      if (fabs(a[i][k]) > fabs(a[pivot][k])) pivot = i;
    }
    swap_rows(a, origin, k, pivot);
    log_determinant += log(fabs(a[k][k]));
    for (int i = k + 1; i < kOrder; i++) {
      double factor = a[i][k] /= a[k][k];
      for (int j = k + 1; j < kOrder; j++) a[i][j] -= factor * a[k][j];
    }
  }
  return log_determinant;
}

static void substitute(Matrix lu, const int* origin, const double* b, double* x) {
  for (int i = 0; i < kOrder; i++) {
    x[i] = b[origin[i]];
    for (int j = 0; j < i; j++) x[i] -= lu[i][j] * x[j];
  }
  for (int i = kOrder - 1; i >= 0; i--) {
    for (int j = i + 1; j < kOrder; j++) x[i] -= lu[i][j] * x[j];
    x[i] /= lu[i][i];
  }
}

int main(int argc, char** argv) {
  static Matrix a;
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  double log_determinants = 0;
  uint64_t sum = 0;
  for (int system = 0; system < 10 * scale; system++) {
    double expected[kOrder], b[kOrder] = {0}, x[kOrder];
    int origin[kOrder];
    for (int j = 0; j < kOrder; j++) expected[j] = rng_below(&rng, 100);
    for (int i = 0; i < kOrder; i++) {
      for (int j = 0; j < kOrder; j++) {
        a[i][j] = 2 * rng_unit(&rng) - 1;
        b[i] += a[i][j] * expected[j];
      }
    }
    log_determinants += decompose(a, origin);
    substitute(a, origin, b, x);
    for (int i = 0; i < kOrder; i++) {
      check(fabs(x[i] - expected[i]) < 1e-3, "the solution is right");
      sum = mix(sum, lround(x[i]));
    }
  }
  printf("log-determinants %.2f\n", log_determinants);
  report("checksum", sum);
  return 0;
}
