// An interpreter whose handlers must tail-call each other, with helpers that are only `inline`.

#include <stdio.h>

typedef unsigned Handler(const unsigned char* code, unsigned value, unsigned left);
static Handler* const kHandlers[3];

#define NEXT(code, value, left) \
  __attribute__((musttail)) return kHandlers[*(code)]((code) + 1, value, left)

static const unsigned char kProgram[] = {0, 1, 1, 0, 2};

// No file has code for these two.
inline unsigned mix(unsigned value) { return (value * 31) ^ (value >> 3); }
inline __attribute__((always_inline)) unsigned twice(unsigned value) { return (value * 2) + 1; }

static unsigned apply(unsigned (*step)(unsigned), unsigned value) { return step(value); }

static unsigned stir(const unsigned char* code, unsigned value, unsigned left) {
  if (value == 0) return left;
  NEXT(code, mix(value), left);
}

static unsigned grow(const unsigned char* code, unsigned value, unsigned left) {
  NEXT(code, apply(twice, value), left);
}

static unsigned repeat(const unsigned char* code, unsigned value, unsigned left) {
  if (left == 0) return value + (unsigned)(code - kProgram);
  NEXT(kProgram, value + left, left - 1);
}

static Handler* const kHandlers[3] = {stir, grow, repeat};

int main(int argc, char** argv) {
  printf("%u\n", grow(kProgram, (unsigned)argc + (argv == NULL), 400000));
  return 0;
}
