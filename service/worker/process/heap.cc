#include "service/worker/process/heap.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>
#include <vector>

// The linker's --wrap gives these names to the C library's functions.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
void* __real_malloc(size_t size);
void* __real_calloc(size_t count, size_t size);
void* __real_realloc(void* memory, size_t size);
void __real_free(void* memory);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace optgym {
namespace {

constexpr size_t kPage = 4 << 10;
constexpr size_t kHugePage = 2 << 20;
constexpr size_t kGrain = 16;
constexpr size_t kSmall = 1 << 10;
constexpr size_t kLargest = kHugePage;
constexpr size_t kHeapBytes = size_t{4} << 30;  // Beyond it, the C library does it all.
// In a larger heap, a fork would give up too much with its parent's free blocks.
constexpr size_t kMostToLeave = 64 << 20;

// Sizes go up by grains to kSmall, and then by four steps for each doubling.
constexpr size_t kSmallKinds = kSmall / kGrain;
constexpr size_t KindOf(size_t size) {
  if (size <= kSmall) return (size + kGrain - 1) / kGrain;
  const size_t doublings = std::bit_width((size - 1) / kSmall) - 1;
  return kSmallKinds + (4 * doublings) + ((size - 1) / (kSmall / 4) >> doublings) - 3;
}
constexpr size_t SizeOf(size_t kind) {
  if (kind <= kSmallKinds) return kind * kGrain;
  const size_t steps = kind - kSmallKinds;
  return (kSmall / 4) * (4 + (steps % 4)) << (steps / 4);
}

// No block shares a page with another unless it lies wholly inside it, so free pages are easy to
// find.
constexpr size_t WholePages(size_t size) { return (size + kPage - 1) / kPage * kPage; }

struct Block {
  Block* next;
};

char* heap = nullptr;
size_t used_bytes = 0;
size_t listed_bytes = 0;
size_t first_unused = 0;    // No page before it is both unused and to be used again.
size_t writable_bytes = 0;  // Only these count against the limit on memory.
std::array<Block*, KindOf(kLargest) + 1> free_blocks;
uint8_t* kind_of_page = nullptr;  // 0 for an unused page.
// Thread-local only to keep it out of images.
thread_local bool shares_pages = false;

// Gives the heap new pages, none of them writable yet.
bool Remap() {
  return mmap(heap, kHeapBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
             heap &&
         (madvise(heap, kHeapBytes, MADV_HUGEPAGE) == 0 || errno == EINVAL);
}

bool Reserve() {
  constexpr size_t kTableBytes = kHeapBytes / kPage;
  void* room = mmap(nullptr, kTableBytes + kHugePage + kHeapBytes, PROT_NONE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED || mprotect(room, kTableBytes, PROT_READ | PROT_WRITE) != 0) return false;
  kind_of_page = static_cast<uint8_t*>(room);
  heap = static_cast<char*>(room) + kTableBytes;
  heap += -reinterpret_cast<uintptr_t>(heap) % kHugePage;
  return Remap();
}

char* TakePages(size_t bytes) {
  if (heap == nullptr && !Reserve()) return nullptr;
  uint8_t* const end = kind_of_page + (used_bytes / kPage);
  first_unused = std::find(kind_of_page + first_unused, end, 0) - kind_of_page;
  const uint8_t* const unused = std::search_n(kind_of_page + first_unused, end, bytes / kPage, 0);
  if (unused != end) return heap + ((unused - kind_of_page) * kPage);
  if (used_bytes + bytes > writable_bytes) {
    if (writable_bytes == kHeapBytes ||
        mprotect(heap + writable_bytes, kHugePage, PROT_READ | PROT_WRITE) != 0) {
      return nullptr;
    }
    writable_bytes += kHugePage;
  }
  return heap + std::exchange(used_bytes, used_bytes + bytes);
}

[[gnu::noinline]] bool Refill(size_t kind) {
  const size_t size = SizeOf(kind);
  const size_t bytes = WholePages(size);
  char* pages = TakePages(bytes);
  if (pages == nullptr) return false;
  std::fill_n(&kind_of_page[(pages - heap) / kPage], bytes / kPage, kind);
  listed_bytes += bytes;
  for (size_t end = bytes / size * size; end > 0; end -= size) {
    free_blocks[kind] = new (pages + end - size) Block{free_blocks[kind]};
  }
  return true;
}

// Null for what the C library must do.
[[gnu::always_inline]] inline void* TakeBlock(size_t size) {
  if (size - 1 >= kLargest) return nullptr;
  const size_t kind = KindOf(size);
  if (free_blocks[kind] == nullptr && !Refill(kind)) return nullptr;
  Block* block = free_blocks[kind];
  free_blocks[kind] = block->next;
  __builtin_prefetch(block->next, 1);
  return block;
}

// 0 for the C library's memory.
size_t KindAt(const void* memory) {
  const size_t offset = reinterpret_cast<uintptr_t>(memory) - reinterpret_cast<uintptr_t>(heap);
  return offset < used_bytes ? kind_of_page[offset / kPage] : 0;
}

void Release(void* memory) {
  const size_t kind = KindAt(memory);
  if (kind == 0) return __real_free(memory);
  free_blocks[kind] = new (memory) Block{free_blocks[kind]};
}

[[gnu::noinline]] void* NewFromLibrary(size_t size, size_t alignment) {
  while (true) {
    void* memory = alignment <= kGrain ? __real_malloc(size) : std::aligned_alloc(alignment, size);
    if (memory != nullptr) return memory;
    const std::new_handler handler = std::get_new_handler();
    if (handler == nullptr) std::abort();
    handler();
  }
}

[[gnu::always_inline]] inline void* New(size_t size, size_t alignment = kGrain) {
  void* block = alignment <= kGrain ? TakeBlock(size) : nullptr;
  return block != nullptr ? block : NewFromLibrary(size, alignment);
}

}  // namespace

void NoteSharedPages() { shares_pages = true; }

void LeaveParentsPages() {
  if (writable_bytes > kMostToLeave) return;
  free_blocks = {};
  std::fill(kind_of_page + (used_bytes / kPage), kind_of_page + (writable_bytes / kPage), 0);
  used_bytes = writable_bytes;
  first_unused = used_bytes / kPage;
}

int64_t ListedBytes() { return static_cast<int64_t>(listed_bytes); }

void ReleaseEmptyPages() {
  const auto page_of = [](const Block* block) {
    return (reinterpret_cast<const char*>(block) - heap) / kPage;
  };
  std::vector<uint16_t> free_in_page((writable_bytes + kHugePage) / kPage);
  for (size_t kind = 1; kind < free_blocks.size(); ++kind) {
    const size_t size = SizeOf(kind);
    for (const Block* block = free_blocks[kind]; block != nullptr; block = block->next) {
      ++free_in_page[page_of(block)];
    }
    for (Block** link = &free_blocks[kind]; *link != nullptr;) {
      const size_t page = page_of(*link);
      if (free_in_page[page] < kPage / size) {
        link = &(*link)->next;
        continue;
      }
      *link = (*link)->next;
      if (kind_of_page[page] == 0) continue;
      const size_t bytes = WholePages(size);
      std::fill_n(&kind_of_page[page], bytes / kPage, 0);
      listed_bytes -= bytes;
      first_unused = std::min(first_unused, page);
    }
  }
}

std::span<char> HeapPages() { return {heap, writable_bytes}; }

std::span<char> HeapTable() { return {reinterpret_cast<char*>(kind_of_page), used_bytes / kPage}; }

bool IsUnusedPage(const void* address) {
  const size_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(heap);
  return offset < writable_bytes && KindAt(address) == 0;
}

bool ClaimHeap(size_t bytes) {
  // New pages cost less than copies of shared ones, and are huge.
  const bool anew = std::exchange(shares_pages, false);
  if (anew && !Remap()) return false;
  const size_t from = anew ? 0 : writable_bytes;
  return bytes <= from || mprotect(heap + from, bytes - from, PROT_READ | PROT_WRITE) == 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

void* __wrap_malloc(size_t size) {
  void* block = TakeBlock(size);
  return block != nullptr ? block : __real_malloc(size);
}

void* __wrap_calloc(size_t count, size_t size) {
  void* block = std::max(count, size) <= kLargest ? TakeBlock(count * size) : nullptr;
  return block != nullptr ? std::memset(block, 0, count * size) : __real_calloc(count, size);
}

void* __wrap_realloc(void* memory, size_t size) {
  const size_t kind = KindAt(memory);
  if (kind == 0) return __real_realloc(memory, size);
  if (size <= SizeOf(kind)) return memory;
  void* larger = __wrap_malloc(size);
  if (larger == nullptr) return nullptr;
  std::memcpy(larger, memory, SizeOf(kind));
  Release(memory);
  return larger;
}

void __wrap_free(void* memory) { Release(memory); }

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace optgym

// The other forms call these.
void* operator new(size_t size) { return optgym::New(size); }
void* operator new(size_t size, std::align_val_t alignment) {
  return optgym::New(size, static_cast<size_t>(alignment));
}
void operator delete(void* memory) noexcept { optgym::Release(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { optgym::Release(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  optgym::Release(memory);
}
void operator delete(void* memory, size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  optgym::Release(memory);
}
