// `new` and `delete` for a worker. Passes make and drop small objects all the time, and with one
// thread a free list for each size does that in a few instructions. General allocators gain nothing
// here: their arenas spread over more pages, which every fork must then fault in.

#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace {

constexpr size_t kGrain = 16;
constexpr size_t kLargest = 1024;
constexpr size_t kPage = 4096;
constexpr size_t kBatch = 16 * kPage;
constexpr size_t kMostPages = size_t{1} << 20;  // Beyond 4 GB of heap, malloc does it all.

struct Block {
  Block* next;
};

// Each page that is cut into blocks has one size, in grains. Pages count from the heap's start.
std::array<uint8_t, kMostPages> grains_of_page;
std::array<Block*, (kLargest / kGrain) + 1> free_blocks;
uintptr_t first_page = 0;
char* spare = nullptr;
char* spare_end = nullptr;

size_t PageOf(const void* address) {
  return (reinterpret_cast<uintptr_t>(address) / kPage) - first_page;
}

[[gnu::noinline]] bool CutPage(size_t grains) {
  if (spare == spare_end) {
    if (first_page == 0) first_page = reinterpret_cast<uintptr_t>(sbrk(0)) / kPage;
    auto* batch = static_cast<char*>(std::aligned_alloc(kPage, kBatch));
    if (batch == nullptr) return false;
    spare = batch;
    spare_end = batch + kBatch;
  }
  if (PageOf(spare) >= kMostPages) return false;
  grains_of_page[PageOf(spare)] = grains;
  const size_t size = grains * kGrain;
  for (size_t end = kPage / size * size; end > 0; end -= size) {
    free_blocks[grains] = new (spare + end - size) Block{free_blocks[grains]};
  }
  spare += kPage;
  return true;
}

[[gnu::noinline]] void* FromMalloc(size_t size, size_t alignment) {
  while (true) {
    void* memory = alignment <= kGrain ? std::malloc(size) : std::aligned_alloc(alignment, size);
    if (memory != nullptr) return memory;
    const std::new_handler handler = std::get_new_handler();
    if (handler == nullptr) std::abort();
    handler();
  }
}

void* Allocate(size_t size, size_t alignment = kGrain) {
  if (size - 1 >= kLargest || alignment > kGrain) return FromMalloc(size, alignment);
  const size_t grains = (size + kGrain - 1) / kGrain;
  if (free_blocks[grains] == nullptr && !CutPage(grains)) return FromMalloc(size, alignment);
  Block* block = free_blocks[grains];
  free_blocks[grains] = block->next;
  return block;
}

void Release(void* memory) {
  const size_t page = PageOf(memory);
  const size_t grains = page < kMostPages ? grains_of_page[page] : 0;
  if (grains == 0) return std::free(memory);
  free_blocks[grains] = new (memory) Block{free_blocks[grains]};
}

}  // namespace

// The array and nothrow forms call these.
void* operator new(size_t size) { return Allocate(size); }
void* operator new(size_t size, std::align_val_t alignment) {
  return Allocate(size, static_cast<size_t>(alignment));
}
void operator delete(void* memory) noexcept { Release(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { Release(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { Release(memory); }
void operator delete(void* memory, size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  Release(memory);
}
