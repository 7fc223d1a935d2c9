#include "service/worker/process/self_image.h"

#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <span>

#include "service/worker/process/chunk_hash.h"
#include "service/worker/process/heap.h"
#include "service/worker/process/memory.h"
#include "service/worker/process/page_watch.h"
#include "service/worker/protocol.h"

namespace optgym {
namespace {

// Most of a worker never changes, so memory is compared in chunks, by their hashes.
constexpr size_t kChunk = 4096;
constexpr size_t kLargestExtent = 32 << 20;  // Of the heap, with its unused pages.
constexpr size_t kMostChunks = (kLargestExtent + kLargestImage) / kChunk;
constexpr size_t kMostLibraries = 16;
// Beginning to watch pages costs as much as it saves in a few loads.
constexpr int kLoadsBeforeWatching = 3;

// Comes first in the file. Then come the Entries, and the chunks that are not in the Base.
struct Header {
  void Add(std::span<char> part) { parts.at(part_count++) = part; }

  // `visit` gets each chunk's number and its memory, which lies within one page.
  void ForEachChunk(auto visit) const {
    size_t number = 0;
    for (std::span<char> left : std::span(parts).first(part_count)) {
      while (!left.empty()) {
        const size_t rest_of_page = kChunk - (reinterpret_cast<uintptr_t>(left.data()) % kChunk);
        const std::span<char> chunk = left.first(std::min(rest_of_page, left.size()));
        visit(number++, chunk);
        left = left.subspan(chunk.size());
      }
    }
  }

  size_t chunk_count = 0;
  char* break_end = nullptr;
  size_t heap_extent = 0;
  size_t part_count = 0;
  std::array<std::span<char>, 2 * kMostLibraries> parts;
};

struct Entry {
  uint64_t hash;    // 0 for a page of the heap that is not in use.
  uint64_t offset;  // 0 if it is in the Base.
};
using Entries = std::array<Entry, kMostChunks>;

// Memory that all the forks share, which holds the first image that any of them saved.
struct Base {
  std::atomic<bool> taken;
  std::atomic<bool> whole;
  std::array<uint64_t, kMostChunks> hashes;
  alignas(kChunk) std::array<std::array<char, kChunk>, kMostChunks> chunks;
};

// Joins the transfers of neighbouring chunks into one system call.
template <typename Transfer>
class Runs {
 public:
  explicit Runs(Transfer transfer) : transfer_(transfer) {}

  void Add(std::span<char> chunk, size_t offset) {
    if (chunk.data() != run_.data() + run_.size() || offset != offset_ + run_.size()) {
      Flush();
      offset_ = offset;
    }
    run_ = {chunk.data() - run_.size(), run_.size() + chunk.size()};
  }

  // Whether all have succeeded.
  bool Flush() {
    if (!run_.empty()) ok_ &= transfer_(run_.data(), run_.size(), offset_) == std::ssize(run_);
    run_ = {};
    return ok_;
  }

 private:
  Transfer transfer_;
  std::span<char> run_;
  size_t offset_ = 0;
  bool ok_ = true;
};

Header statics;
char* break_start = nullptr;
int libraries = 0;
Base* base = nullptr;
std::span<char> first_heap;  // What was in use before the processes parted.
thread_local int loads = 0;  // Thread-local only to keep it out of images.
bool too_large = false;      // Even without its free pages.

bool IsSmall() { return HeapBytes() < kLargestImage / 4 * 3; }

int AddStatics(dl_phdr_info* object, size_t /*size*/, void* /*unused*/) {
  const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
  // The loader makes the first part of the data read-only.
  const auto sealed = std::ranges::find(segments, PT_GNU_RELRO, &ElfW(Phdr)::p_type);
  const uintptr_t first = sealed == segments.end() ? 0 : sealed->p_vaddr + sealed->p_memsz;
  for (const auto& segment : segments) {
    const uintptr_t start = std::max(segment.p_vaddr, first);
    const uintptr_t end = segment.p_vaddr + segment.p_memsz;
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0 || start >= end) continue;
    // NOLINTNEXTLINE(*-int-to-ptr)
    statics.Add({reinterpret_cast<char*>(object->dlpi_addr + start), end - start});
  }
  return 0;
}

int LibrariesLoaded() {
  return dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void*) { return static_cast<int>(object->dlpi_adds); },
      nullptr);
}

template <typename T>
std::span<char> BytesOf(T* objects, size_t count = 1) {
  return {reinterpret_cast<char*>(objects), count * sizeof(T)};
}

}  // namespace

void AllowImages() {
  libraries = LibrariesLoaded();
  if (std::cmp_greater(libraries, kMostLibraries) || mallinfo2().hblks > 0) return;
  void* shared = mmap(nullptr, sizeof(Base), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (shared == MAP_FAILED) return;
  base = static_cast<Base*>(shared);
  dl_iterate_phdr(AddStatics, nullptr);
  first_heap = HeapPages().first(HeapTable().size() * kChunk);
  break_start = static_cast<char*>(sbrk(0)) - mallinfo2().arena;
}

bool FitsImage() {
  if (base == nullptr || HeapPages().size() > kLargestExtent) return false;
  // Often most of it is what one pass has freed.
  if (!IsSmall() && !too_large) ReleaseEmptyPages();
  too_large = !IsSmall();
  return !too_large && LibrariesLoaded() == libraries;
}

void SaveImage(int file) {
  ReleaseEmptyPages();
  Header header = statics;
  header.heap_extent = HeapPages().size();
  header.break_end = static_cast<char*>(sbrk(0));
  // In this order, most chunks have the same number in every image.
  for (const std::span<char> part : {HeapPages(), HeapTable(), {break_start, header.break_end}}) {
    header.Add(part);
  }
  const bool first = !base->taken.exchange(true);
  const bool based = first || base->whole;
  Runs writes([file](char* from, size_t size, off_t at) { return pwrite(file, from, size, at); });
  Entries entries;
  size_t end = sizeof header + sizeof entries;
  header.ForEachChunk([&](size_t number, std::span<char> chunk) {
    ++header.chunk_count;
    Entry& entry = entries.at(number) = {IsUnusedPage(chunk.data()) ? 0 : CurrentHash(chunk), 0};
    if (entry.hash == 0) return;
    if (first) {
      base->hashes[number] = entry.hash;
      std::ranges::copy(chunk, base->chunks[number].begin());
    }
    if (based && base->hashes[number] == entry.hash) return;
    entry.offset = std::exchange(end, end + chunk.size());
    writes.Add(chunk, entry.offset);
  });
  if (first) base->whole = true;
  writes.Add(BytesOf(entries.data(), header.chunk_count), sizeof header);
  if (!writes.Flush()) return;
  writes.Add(BytesOf(&header), 0);  // Last, so an image that has it is whole.
  writes.Flush();
}

void LoadImage(int file) {
  Runs reads([file](char* into, size_t size, off_t at) { return pread(file, into, size, at); });
  Header header;
  Entries entries;
  reads.Add(BytesOf(&header), 0);
  if (!reads.Flush() || header.chunk_count == 0 || header.chunk_count > kMostChunks) _exit(1);
  reads.Add(BytesOf(entries.data(), header.chunk_count), sizeof header);
  if (!reads.Flush() || brk(header.break_end) != 0 || !ClaimHeap(header.heap_extent)) _exit(1);
  header.ForEachChunk([&](size_t number, std::span<char> chunk) {
    const Entry& entry = entries[number];
    if (entry.hash == 0 || entry.hash == CurrentHash(chunk)) return;
    EndWatch(chunk.data());
    if (entry.offset != 0) return reads.Add(chunk, entry.offset);
    std::copy_n(base->chunks[number].begin(), chunk.size(), chunk.begin());
    if (entry.hash != HashOfChunk(chunk)) _exit(1);  // Any fork may have damaged the Base.
  });
  if (!reads.Flush()) _exit(1);
  // The first static data is the program's own. Libraries write to theirs with signals blocked.
  if (++loads % kLoadsBeforeWatching == 0) Watch({statics.parts[0], first_heap});
}

}  // namespace optgym
