// Does modular arithmetic on large numbers with LibTomMath.
#include "inputs.h"
#include "tommath.h"

// The library names these in dead code, which an unoptimised build keeps.
mp_err s_read_arc4random(void* bytes, size_t size) { return MP_ERR; }
mp_err s_read_wincsp(void* bytes, size_t size) { return MP_ERR; }
mp_err s_read_getrandom(void* bytes, size_t size) { return MP_ERR; }
mp_err s_read_urandom(void* bytes, size_t size) { return MP_ERR; }
mp_err s_read_ltm_rng(void* bytes, size_t size) { return MP_ERR; }

static void draw(Rng* rng, mp_int* number) {
  unsigned char bytes[96];
  for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (unsigned char)(rng_next(rng) | 1);
  check(mp_from_ubin(number, bytes, sizeof bytes) == MP_OKAY, "it reads a number");
}

int main(int argc, char** argv) {
  mp_int base, power, modulus, result;
  char digits[400];
  check(mp_init_multi(&base, &power, &modulus, &result, NULL) == MP_OKAY, "it starts");
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    draw(&rng, &base);
    draw(&rng, &power);
    draw(&rng, &modulus);
    check(mp_exptmod(&base, &power, &modulus, &result) == MP_OKAY, "it raises");
    check(mp_gcd(&result, &power, &base) == MP_OKAY, "it finds a divisor");
    check(mp_to_radix(&result, digits, sizeof digits, NULL, 10) == MP_OKAY, "it prints");
    sum = mix_bytes(mix(sum, mp_get_u64(&base)), digits, strlen(digits));
  }

  report("checksum", sum);
  return 0;
}
