// Merkle trees over the 128-bit XXH3 in its canonical form.
#include <xxhash.h>

enum { kLeafSize = 1024 };

static XXH128_canonical_t digest(const void* data, size_t size, uint64_t seed) {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits_withSeed(data, size, seed));
  return canonical;
}

XXH128_canonical_t merkle_root(const unsigned char* data, size_t size) {
  if (size <= kLeafSize) return digest(data, size, 0);
  size_t left = kLeafSize;
  while (left < size - left) left *= 2;
  XXH128_canonical_t pair[2] = {merkle_root(data, left), merkle_root(data + left, size - left)};
  return digest(pair, sizeof pair, 1);
}

int merkle_verify(const unsigned char* data, size_t size, const XXH128_canonical_t* root) {
  XXH128_canonical_t actual = merkle_root(data, size);
  return XXH128_isEqual(XXH128_hashFromCanonical(&actual), XXH128_hashFromCanonical(root));
}
