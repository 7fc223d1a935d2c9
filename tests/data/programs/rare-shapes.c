// A function for each pass that ordinary programs seldom give anything to do.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

typedef int Four __attribute__((vector_size(16)));
struct Key {
  int a, b, c, d;
};

static _Alignas(32) int first[64], second[64], third[64], fourth[64], fifth[64];

// alignment-from-assumptions, drop-unnecessary-assumes
APART int aligned(int* values, int count) {
  const int* known = __builtin_assume_aligned(values, 32);
  __builtin_assume(count < 1000);
  return known[0] + known[8];
}

// callsite-splitting
APART int length_or(const int* value, int otherwise) { return value ? *value : otherwise; }
APART int split(const int* value, int n) {
  if (value == NULL || n == 1) return length_or(value, n);
  return n * 3;
}

// consthoist, div-rem-pairs, float2int
APART long wide(long a, long b) {
  return a > b ? (a ^ 0x123456789ABCDEL) + (b & 0x123456789ABCDFL) : b | 0x123456789ABCDEL;
}
APART int divide(int a, int b) {
  const int quotient = a / b;
  return quotient > 3 ? a % b : quotient;
}
APART int through_float(unsigned char a, unsigned char b) { return (int)((double)a + (double)b); }

// constraint-elimination
APART int ordered(unsigned a, unsigned b, unsigned c) {
  if (a < b) {
    if (b < c) return a < c ? 1 : 2;
  }
  return 3;
}

// jump-table-to-switch, called-value-propagation
static int negate(int x) { return -x; }
static int square(int x) { return x * x; }
static int (*const kOperations[])(int) = {negate, square};
static int (*chosen)(int) = negate;
APART int operate(unsigned long which, int x) {
  if (x > 5) chosen = square;
  return kOperations[which](x) + chosen(x);
}

// libcalls-shrinkwrap, partially-inline-libcalls
APART double root(double x) {
  (void)log(x);
  return sqrt(x);
}

// loop-distribute, loop-load-elim
APART void recur(int* restrict a, const int* b, int* restrict c, const int* d, long n) {
#pragma clang loop distribute(enable)
  for (long i = 0; i < n; ++i) {
    a[i + 1] = a[i] + b[i];
    c[i] = d[i] * 3;
  }
}

// mergeicmps
APART _Bool same(const struct Key x[static 1], const struct Key y[static 1]) {
  return x->a == y->a && x->b == y->b && x->c == y->c && x->d == y->d;
}

// lower-constant-intrinsics, lower-expect, vector-combine, mldst-motion
APART int lanes(Four x, Four y) {
  if (__builtin_expect(__builtin_constant_p(x[0]), 0)) return x[1] + y[1];
  return x[1] + y[1];
}
APART void either(int* target, int n) {
  if (n & 1) {
    *target = n * 5;
  } else {
    *target = n / 7;
  }
}

// argpromotion, deadargelim, rpo-function-attrs, constmerge
static const int kOdd[] = {1, 3, 5, 7};
static const int kAlsoOdd[] = {1, 3, 5, 7};
APART static int first_of(const struct Key* key, int unused) {
  (void)unused;
  printf("key ");
  return kOdd[key->a & 3] + kAlsoOdd[key->b & 3];
}
APART static int sum_of(const struct Key* key) { return key->a + key->d; }
APART int keyed(int n) {
  const struct Key key = {n, 2, 3, n + 1};
  return first_of(&key, n) + sum_of(&key);
}

// loop-idiom, simple-loop-unswitch
APART void fill(int* values, int count, int stop) {
  for (int i = 0; i < count; ++i) values[i] = 0;
  for (int i = 0; i < count; ++i) {
    if (stop) break;
    values[i] += i * i;
  }
}

int main(int argc, char** argv) {
  (void)argv;
  const struct Key one = {argc, 2, 3, 4};
  const struct Key other = {1, 2, 3, 3 + argc};
  fill(first, 63 + argc, argc - 1), fill(second, 64, 0), fill(fourth, 64, argc - 1);
  recur(fifth, second, third, fourth, 60 + argc);
  either(&first[0], argc), either(&first[8], argc * 50);
  printf("%d %d %d %ld\n", aligned(first, argc), split(NULL, argc), split(first, argc),
         wide(argc, 0));
  printf("%d %d %d\n", divide(23, argc + 3), through_float(argc, 200), ordered(argc, 2, 3));
  printf("%d %d %.3f\n", operate(argc, 3), operate(argc - 1, 9), root(argc + 1));
  printf("%d %d %d %d\n", fifth[50], third[33], same(&one, &other), keyed(argc));
  printf("%d %d\n", lanes((Four){argc, 2, 3, 4}, (Four){5, argc, 7, 8}), atoi("12"));
  return 0;
}
