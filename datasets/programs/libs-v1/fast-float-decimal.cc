// Converts scaled decimal integers to correctly rounded doubles with fast_float.
#include <fast_float/fast_float.h>

#include <cstddef>
#include <cstdint>

void DecodeColumn(const int64_t* mantissas, size_t count, int exponent, double* out) {
  for (size_t i = 0; i < count; i++)
    out[i] = fast_float::integer_times_pow10(mantissas[i], exponent);
}

// The upper byte of `packed` is the exponent plus 128, and the rest is the mantissa.
double DecodePacked(uint64_t packed) {
  return fast_float::integer_times_pow10(packed << 8 >> 8, static_cast<int>(packed >> 56) - 128);
}
