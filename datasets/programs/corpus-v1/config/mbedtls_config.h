// The parts of Mbed TLS that its driver uses, without assembly code.
#define MBEDTLS_BIGNUM_C
#define MBEDTLS_CHACHA20_C
