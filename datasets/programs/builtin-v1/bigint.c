// Big natural numbers: binomial coefficients by multiplication and exact division.
#include <string.h>

#include "harness.h"

enum { kMaxLimbs = 400 };

typedef struct {
  int size;
  uint32_t limbs[kMaxLimbs];  // Least significant first.
} Natural;

static void trim(Natural* n) {
  while (n->size > 0 && n->limbs[n->size - 1] == 0) n->size--;
}

static void multiply_small(Natural* n, uint32_t factor) {
  uint64_t carry = 0;
  for (int i = 0; i < n->size; i++, carry >>= 32) {
    carry += (uint64_t)n->limbs[i] * factor;
    n->limbs[i] = (uint32_t)carry;
  }
  if (carry != 0) n->limbs[n->size++] = (uint32_t)carry;
}

// Returns the remainder.
static uint32_t divide_small(Natural* n, uint32_t divisor) {
  uint64_t rest = 0;
  for (int i = n->size - 1; i >= 0; i--) {
    rest = rest << 32 | n->limbs[i];
    n->limbs[i] = (uint32_t)(rest / divisor);
    rest %= divisor;
  }
  trim(n);
  return (uint32_t)rest;
}

static Natural multiply(const Natural* a, const Natural* b) {
  Natural product = {.size = a->size + b->size};
  for (int i = 0; i < a->size; i++) {
    uint64_t carry = 0;
    for (int j = 0; j < b->size; j++, carry >>= 32) {
      carry += (uint64_t)a->limbs[i] * b->limbs[j] + product.limbs[i + j];
      product.limbs[i + j] = (uint32_t)carry;
    }
    product.limbs[i + b->size] = (uint32_t)carry;
  }
  trim(&product);
  return product;
}

static int equal(const Natural* a, const Natural* b) {
  return a->size == b->size && memcmp(a->limbs, b->limbs, a->size * sizeof *a->limbs) == 0;
}

static Natural binomial(int n, int k) {
  Natural result = {1, {1}};
  for (int i = 1; i <= k; i++) {
    multiply_small(&result, n - k + i);
    check(divide_small(&result, i) == 0, "the division is exact");
  }
  return result;
}

// Counts the ways to pick two disjoint groups of the given sizes out of n.
static Natural trinomial(int n, int first, int second) {
  Natural a = binomial(n, first);
  Natural b = binomial(n - first, second);
  return multiply(&a, &b);
}

static int digit_sum(Natural n) {
  int sum = 0;
  while (n.size > 0) {
    for (uint32_t group = divide_small(&n, 1000000000); group > 0; group /= 10) sum += group % 10;
  }
  return sum;
}

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < 3 * scale; round++) {
    int n = 2000 + rng_below(&rng, 500);
    int first = 400 + rng_below(&rng, 300);
    int second = 400 + rng_below(&rng, 300);
    Natural one_way = trinomial(n, first, second);
    Natural other_way = trinomial(n, second, first);
    check(equal(&one_way, &other_way), "the order of the groups does not matter");
    sum = mix(sum, digit_sum(one_way));
  }
  report("checksum", sum);
  return 0;
}
