// Functions and stretches of code that are the same, for mergefunc and iroutliner.

#include <stdio.h>

static volatile int sink[4];

#define SCRAMBLE(name)                                  \
  __attribute__((noinline)) unsigned name(unsigned x) { \
    x = (x ^ (x >> 7)) * 2654435761U;                   \
    return x ^ (x >> 11) ^ (x << 3);                    \
  }

SCRAMBLE(scramble)
SCRAMBLE(shuffle)
SCRAMBLE(stir)

__attribute__((noinline)) unsigned twice_scrambled(unsigned x) { return scramble(scramble(x)) + 1; }
__attribute__((noinline)) unsigned twice_stirred(unsigned x) { return stir(stir(x)) + 1; }

#define REPORT(name, step, tail)                                 \
  __attribute__((noinline)) int name(int a, int b) {             \
    sink[0] = a * (step) + b, sink[1] = a - b * 19;              \
    sink[2] = (a ^ b) + 101, sink[3] = sink[0] + sink[1];        \
    sink[0] += sink[2] * 5, sink[1] -= sink[3] / 3;              \
    printf("%d %d %d %d\n", sink[0], sink[1], sink[2], sink[3]); \
    return tail;                                                 \
  }

REPORT(report_sum, 3, sink[0] + sink[1])
REPORT(report_product, 6, sink[2] * sink[3] % 1000)
REPORT(report_sign, 7, sink[1] < 0)
REPORT(report_bits, 9, sink[3] & 0xF0)
REPORT(report_shift, 12, sink[2] << 2)

int main(int argc, char** argv) {
  (void)argv;
  unsigned (*volatile first)(unsigned) = scramble;
  printf("%d %u %u %u\n", first == shuffle, shuffle(argc), twice_scrambled(2), twice_stirred(3));
  printf("%d\n", report_sum(argc, 2) + report_product(3, argc) + report_sign(5, 8) +
                     report_bits(13, 21) + report_shift(34, argc));
  return 0;
}
