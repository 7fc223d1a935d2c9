// An interpreter that dispatches through a table of labels, and a second one with the same body.

#include <stdio.h>

enum { kNop, kIncrement, kDouble, kLoop, kHalt };

#define INTERPRETER(name)                                                       \
  static unsigned name(const unsigned char* code, int turns) {                  \
    static void* const table[] = {&&nop, &&increment, &&twice, &&loop, &&halt}; \
    const unsigned char* next = code;                                           \
    unsigned total = 1;                                                         \
    goto* table[*next++];                                                       \
  nop:                                                                          \
  increment:                                                                    \
    total += 3;                                                                 \
    goto* table[*next++];                                                       \
  twice:                                                                        \
    total *= 2;                                                                 \
    goto* table[*next++];                                                       \
  loop:                                                                         \
    if (--turns > 0) next = code;                                               \
    goto* table[*next++];                                                       \
  halt:                                                                         \
    return total;                                                               \
  }

INTERPRETER(run)
INTERPRETER(run_again)

static int choose(int which) {
  void* target = which & 1 ? &&odd : &&even;
  goto* target;
odd:
  return which * 3 + 1;
even:
  return which / 2;
}

int main(int argc, char** argv) {
  (void)argv;
  const unsigned char code[] = {kIncrement, kDouble, kNop, kLoop, kDouble, kHalt};
  printf("%u %u\n", run(code, 9 + argc), run_again(code + 1, 4));
  for (int n = 26 + argc; n != 1; n = choose(n)) printf("%d ", n);
  return 0;
}
