// Does modular arithmetic and ChaCha20 with Mbed TLS.
#include "inputs.h"
#include "mbedtls/bignum.h"
#include "mbedtls/chacha20.h"

static void draw(Rng* rng, mbedtls_mpi* number) {
  unsigned char bytes[64];
  for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (unsigned char)(rng_next(rng) | 1);
  check(mbedtls_mpi_read_binary(number, bytes, sizeof bytes) == 0, "it reads a number");
}

int main(int argc, char** argv) {
  static unsigned char key[64], stream[20000];
  mbedtls_mpi numbers[4];
  for (int i = 0; i < 4; i++) mbedtls_mpi_init(&numbers[i]);
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    for (int i = 1; i < 4; i++) draw(&rng, &numbers[i]);
    check(mbedtls_mpi_exp_mod(numbers, numbers + 1, numbers + 2, numbers + 3, NULL) == 0,
          "it raises");
    check(mbedtls_mpi_write_binary(numbers, key, sizeof key) == 0, "it writes a number");
    check(mbedtls_mpi_gcd(numbers, numbers + 1, numbers + 2) == 0, "it finds a divisor");
    check(mbedtls_chacha20_crypt(key, key + 32, 0, sizeof stream, stream, stream) == 0,
          "it encrypts");
    sum = mix_bytes(sum, stream, 64);
  }

  report("checksum", sum);
  return 0;
}
