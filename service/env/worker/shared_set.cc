#include "service/env/worker/shared_set.h"

#include <sys/mman.h>

#include <atomic>
#include <bit>

namespace optgym {
namespace {

constexpr size_t kPageSlots = 512;
constexpr size_t kPageBytes = kPageSlots * sizeof(uint64_t);
constexpr size_t kLineSlots = 8;

uint64_t Read(uint64_t& slot) { return std::atomic_ref(slot).load(std::memory_order_relaxed); }

}  // namespace

SharedSet::SharedSet(size_t pages)
    : pages_(std::bit_ceil(pages)),
      slots_(static_cast<uint64_t*>(mmap(nullptr, pages_ * kPageBytes, PROT_READ | PROT_WRITE,
                                         MAP_SHARED | MAP_ANONYMOUS, -1, 0))) {}

SharedSet::~SharedSet() { munmap(slots_, pages_ * kPageBytes); }

std::span<uint64_t> SharedSet::SlotsOf(uint64_t group, uint64_t hash) const {
  if (slots_ == MAP_FAILED || hash == 0) return {};
  const size_t line = (hash >> 32) % (kPageSlots / kLineSlots);
  return {slots_ + ((group & (pages_ - 1)) * kPageSlots) + (line * kLineSlots), kLineSlots};
}

bool SharedSet::Contains(uint64_t group, uint64_t hash) const {
  for (uint64_t& slot : SlotsOf(group, hash)) {
    if (Read(slot) == hash) return true;
  }
  return false;
}

void SharedSet::Insert(uint64_t group, uint64_t hash) {
  const std::span<uint64_t> slots = SlotsOf(group, hash);
  if (slots.empty()) return;
  uint64_t* chosen = &slots[(hash >> 48) % kLineSlots];
  for (uint64_t& slot : slots) {
    if (Read(slot) == hash) return;
    if (Read(slot) != 0) continue;
    chosen = &slot;
    break;
  }
  std::atomic_ref(*chosen).store(hash, std::memory_order_relaxed);
}

}  // namespace optgym
