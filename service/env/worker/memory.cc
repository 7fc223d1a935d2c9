#include "service/env/worker/memory.h"

#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace optgym {
namespace {

constexpr uintptr_t kHugePage = 2 << 20;

const char* heap_start = nullptr;
int64_t heap_at_fork = 0;

uintptr_t RoundUp(uintptr_t address) { return (address + kHugePage - 1) & ~(kHugePage - 1); }
void* At(uintptr_t address) { return reinterpret_cast<void*>(address); }  // NOLINT(*-int-to-ptr)

bool HugePagesOnRequest() {
  std::string setting;
  std::getline(std::ifstream("/sys/kernel/mm/transparent_hugepage/enabled"), setting);
  return prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) == 0 && !setting.empty() &&
         setting.find("[never]") == std::string::npos;
}

// Swaps a segment, which has its huge pages to itself, for a copy, in one step.
void CopyToHugePages(uintptr_t from, size_t bytes, int protection) {
  const size_t size = RoundUp(bytes);
  void* room =
      mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return;
  const uintptr_t copy = RoundUp(reinterpret_cast<uintptr_t>(room));
  madvise(At(copy), size, MADV_HUGEPAGE);
  std::memcpy(At(copy), At(from), bytes);
  if (mprotect(At(copy), size, protection) == 0) {
    mremap(At(copy), size, size, MREMAP_MAYMOVE | MREMAP_FIXED, At(from));
  }
  munmap(room, size + kHugePage);
}

// A program that wants this is linked with its segments apart, as @conda//:llvm does.
int MoveConstants(dl_phdr_info* program, size_t /*size*/, void* /*unused*/) {
  for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
    const uintptr_t start = program->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0 && start % kHugePage == 0 &&
        segment.p_align >= kHugePage) {
      CopyToHugePages(start, segment.p_memsz,
                      PROT_READ | ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0));
    }
  }
  return 1;  // Only the program, not its libraries.
}

}  // namespace

void PrepareMemory() {
  if (HugePagesOnRequest()) dl_iterate_phdr(MoveConstants, nullptr);
  // Memory that is given back would have to be faulted in again by the next pass, and a
  // mapping of its own would be missing from PeakHeapBytes.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  heap_start = static_cast<const char*>(sbrk(0));
}

void ShuffleHeap(uint32_t seed) {
  std::mt19937 chance(seed);
  std::vector<std::vector<char>> blocks(2000);
  for (std::vector<char>& block : blocks) block.resize(16 + (chance() % 400));
  std::ranges::shuffle(blocks, chance);
  // The half that stays keeps the freed half from merging again.
  blocks.resize(blocks.size() / 2);
  static auto* const kept = new std::vector<std::vector<char>>();
  *kept = std::move(blocks);
}

int64_t PeakHeapBytes() {
  static int64_t peak = 0;
  return peak = std::max<int64_t>(peak, static_cast<const char*>(sbrk(0)) - heap_start);
}

// One fault may bring in a huge page, but only where the heap has grown.
int64_t UnsharedBytes() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return std::max(usage.ru_minflt * sysconf(_SC_PAGESIZE), PeakHeapBytes() - heap_at_fork);
}

void NoteFork() { heap_at_fork = PeakHeapBytes(); }

}  // namespace optgym
