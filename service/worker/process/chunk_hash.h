#ifndef OPTGYM_SERVICE_WORKER_PROCESS_CHUNK_HASH_H_
#define OPTGYM_SERVICE_WORKER_PROCESS_CHUNK_HASH_H_

#include <cstdint>
#include <span>

namespace optgym {

// Never 0. For one page after another, out of the caches, it is twice as quick as HashOf.
uint64_t HashOfChunk(std::span<const char> chunk);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_WORKER_PROCESS_CHUNK_HASH_H_
