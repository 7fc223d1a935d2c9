// What the linker sees: sections, aliases, weak and thread-local symbols, constructors, and a
// header's function that no library defines. It prints where its code ran.

#include <stdio.h>

extern const char __start_fast[], __stop_fast[];

extern inline __attribute__((always_inline, gnu_inline)) unsigned mix(unsigned hash, unsigned n) {
  for (unsigned i = 0; i < n; ++i) hash = (hash ^ i) * 16777619U + (hash >> 13);
  return hash;
}

static _Thread_local unsigned calls;
static int strays;
static volatile unsigned port[8];

__attribute__((noinline)) void check_caller(void) {
  const char* caller = __builtin_return_address(0);
  strays += caller < __start_fast || caller > __stop_fast;
}

#define DRIVER(name, last)                                         \
  __attribute__((section("fast"), noinline)) void name(void) {     \
    port[0] = 11, port[1] = 23, port[2] = 37, port[3] = 41;        \
    check_caller();                                                \
    port[4] = 53, port[5] = 67, port[6] = 71, port[0] = port[3];   \
    port[1] += port[2], port[2] ^= port[5], port[3] = port[4] * 3; \
    port[7] += (last), ++calls;                                    \
  }

DRIVER(erase, 1)
DRIVER(program, 2)
DRIVER(verify, 3)
DRIVER(lock, 4)
DRIVER(unlock, 5)
DRIVER(reset, 6)

__attribute__((weak)) unsigned seed(void) { return 7; }
unsigned first_seed(void) __attribute__((alias("seed")));
__attribute__((constructor)) static void begin(void) { calls = 100; }

int main(int argc, char** argv) {
  (void)argv;
  erase(), program(), verify(), lock(), unlock(), reset();
  printf("%u %u %d %u\n", calls, port[7], strays, mix(seed() + first_seed(), 40 + argc));
  return 0;
}
