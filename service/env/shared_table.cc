#include "service/env/shared_table.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <span>

#include "service/base/hash.h"

namespace optgym {
namespace {

constexpr size_t kSlotsInLine = 8;
constexpr size_t kRingBytesPerSlot = 64;
// A slot has the high half of its key, and the place of its entry in the ring.
constexpr uint64_t kPlaceMask = 0xffff'ffff;

struct EntryHead {
  uint64_t checksum;
  uint64_t length;
};

uint64_t Load(uint64_t& word) { return std::atomic_ref(word).load(std::memory_order_acquire); }

}  // namespace

SharedTable::SharedTable(size_t entries)
    : slots_(std::bit_ceil(std::max(entries, kSlotsInLine))),
      words_(static_cast<uint64_t*>(mmap(nullptr, bytes(), PROT_READ | PROT_WRITE,
                                         MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {}

SharedTable::~SharedTable() { munmap(words_, bytes()); }

size_t SharedTable::bytes() const {
  return ((slots_ + 1) * sizeof(uint64_t)) + (slots_ * kRingBytesPerSlot);
}

uint64_t* SharedTable::LineOf(uint64_t key) const {
  return words_ + (key & (slots_ - kSlotsInLine));
}

char* SharedTable::ring() const { return reinterpret_cast<char*>(words_ + slots_ + 1); }

std::optional<std::string> SharedTable::Find(uint64_t key) const {
  if (words_ == MAP_FAILED) return std::nullopt;
  const size_t room = (slots_ * kRingBytesPerSlot) - sizeof(EntryHead);
  for (uint64_t& word : std::span(LineOf(key), kSlotsInLine)) {
    const uint64_t slot = Load(word);
    const size_t place = slot & kPlaceMask;
    if ((slot ^ key) > kPlaceMask || place > room) continue;
    EntryHead head{};
    std::memcpy(&head, ring() + place, sizeof head);
    if (head.length > room - place) continue;
    std::string value(ring() + place + sizeof head, head.length);
    if (HashOf(key, value) == head.checksum) return value;
  }
  return std::nullopt;
}

void SharedTable::Put(uint64_t key, std::string_view value) {
  const size_t size = sizeof(EntryHead) + value.size();
  const size_t capacity = slots_ * kRingBytesPerSlot;
  if (words_ == MAP_FAILED || size > capacity / 2) return;
  size_t place = 0;
  do {
    place = std::atomic_ref(words_[slots_]).fetch_add(size) % capacity;
  } while (place + size > capacity);
  const EntryHead head{HashOf(key, value), value.size()};
  std::memcpy(ring() + place, &head, sizeof head);
  std::ranges::copy(value, ring() + place + sizeof head);

  // The slot that it takes is its own, an empty one, or the one whose entry is next to be
  // overwritten.
  const auto worth = [&](uint64_t& word) -> size_t {
    const uint64_t slot = Load(word);
    if (slot == 0 || (slot ^ key) <= kPlaceMask) return 0;
    return ((slot & kPlaceMask) + capacity - place) % capacity;
  };
  uint64_t& chosen = *std::ranges::min_element(std::span(LineOf(key), kSlotsInLine), {}, worth);
  std::atomic_ref(chosen).store((key & ~kPlaceMask) | place, std::memory_order_release);
}

}  // namespace optgym
