// Sparse vectors as tsl::robin_pg_map, the variant whose bucket counts are prime.
#include <tsl/robin_map.h>

#include <cmath>
#include <cstdint>

using SparseVector = tsl::robin_pg_map<uint32_t, float>;

float Dot(const SparseVector& a, const SparseVector& b) {
  if (a.size() > b.size()) return Dot(b, a);
  float sum = 0;
  for (auto [index, value] : a) {
    if (auto other = b.find(index); other != b.end()) sum += value * other->second;
  }
  return sum;
}

SparseVector AddScaled(const SparseVector& a, const SparseVector& b, float factor) {
  SparseVector sum = a;
  sum.reserve(a.size() + b.size());
  for (auto [index, value] : b) sum[index] += factor * value;
  return sum;
}

void DropSmall(SparseVector& vector, float threshold) {
  for (auto at = vector.begin(); at != vector.end();) {
    at = std::abs(at->second) < threshold ? vector.erase(at) : std::next(at);
  }
  vector.rehash(0);
}
