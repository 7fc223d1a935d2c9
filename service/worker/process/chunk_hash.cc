#include "service/worker/process/chunk_hash.h"

#include <immintrin.h>

#include "service/env/hash.h"

// The processor fetches ahead only within a page, so this copy of xxHash asks for the next one.
#define XXH_PREFETCH_DIST 4096
#define XXH_VECTOR XXH_AVX2
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#include <xxhash.h>
#pragma clang attribute pop

namespace optgym {
namespace {

[[gnu::target("avx2")]] uint64_t WithAvx2(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace

uint64_t HashOfChunk(std::span<const char> chunk) {
  const std::string_view bytes(chunk.data(), chunk.size());
  return (__builtin_cpu_supports("avx2") ? WithAvx2(bytes) : HashOf(bytes)) | 1;
}

}  // namespace optgym
