#include "service/worker/process/page_watch.h"

#include <sys/mman.h>

#include <algorithm>

#include "service/worker/process/chunk_hash.h"

namespace optgym {
namespace {

constexpr size_t kPage = 4096;
constexpr size_t kMostPages = 1024;  // Of a region.
constexpr int kWritable = PROT_READ | PROT_WRITE;

struct Region {
  char* start = nullptr;
  size_t bytes = 0;
  // Read-only pages don't count against the limit on memory, so this keeps their room.
  void* placeholder = nullptr;
  std::array<uint64_t, kMostPages> hashes{};  // 0 once a page has been written.
};

// Thread-local only to keep it out of images, and of what is watched.
constinit thread_local std::array<Region, 2> regions;

// Null unless the page is watched.
uint64_t* HashAt(const void* address) {
  for (Region& region : regions) {
    const size_t offset =
        reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(region.start);
    if (offset < region.bytes && region.hashes[offset / kPage] != 0) {
      return &region.hashes[offset / kPage];
    }
  }
  return nullptr;
}

void Begin(Region& region, std::span<char> memory) {
  const size_t skipped = -reinterpret_cast<uintptr_t>(memory.data()) % kPage;
  if (memory.size() < skipped + kPage) return;
  const size_t pages = std::min((memory.size() - skipped) / kPage, kMostPages);
  memory = memory.subspan(skipped, pages * kPage);
  region.placeholder = mmap(nullptr, memory.size(), kWritable, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (region.placeholder == MAP_FAILED) return;
  for (size_t page = 0; page < pages; ++page) {
    region.hashes[page] = HashOfChunk(memory.subspan(page * kPage, kPage));
  }
  region.start = memory.data();
  region.bytes = memory.size();
  if (mprotect(region.start, region.bytes, PROT_READ) != 0) EndAllWatches();
}

}  // namespace

void Watch(const std::array<std::span<char>, 2>& parts) {
  if (std::ranges::any_of(regions, &Region::bytes)) return;
  for (size_t i = 0; i < parts.size(); ++i) Begin(regions[i], parts[i]);
}

uint64_t CurrentHash(std::span<const char> chunk) {
  const uint64_t* known = chunk.size() == kPage ? HashAt(chunk.data()) : nullptr;
  return known != nullptr ? *known : HashOfChunk(chunk);
}

bool EndWatch(const void* address) {
  uint64_t* hash = HashAt(address);
  if (hash == nullptr) return false;
  *hash = 0;
  const uintptr_t page = reinterpret_cast<uintptr_t>(address) / kPage * kPage;
  // NOLINTNEXTLINE(*-int-to-ptr)
  if (mprotect(reinterpret_cast<void*>(page), kPage, kWritable) != 0) EndAllWatches();
  return true;
}

void EndAllWatches() {
  for (Region& region : regions) {
    if (region.bytes == 0) continue;
    munmap(region.placeholder, region.bytes);
    mprotect(region.start, region.bytes, kWritable);
    region.bytes = 0;
  }
}

}  // namespace optgym
