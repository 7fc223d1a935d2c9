// A buddy allocator with doubly linked free lists, under random allocations and releases.
#include <string.h>

#include "harness.h"

enum { kUnitSize = 16, kMaxOrder = 13, kUnits = 1 << kMaxOrder, kHandles = 512, kNone = -1 };

// Describes the block that starts at a unit. A block of order k spans 2^k units.
typedef struct {
  int previous;
  int next;
  uint8_t order;
  uint8_t is_free;
} Block;

typedef struct {
  uint8_t* memory;
  int size;
} Handle;

static uint8_t arena[kUnits * kUnitSize];
static Block blocks[kUnits];
static int free_lists[kMaxOrder + 1];

static void push_free(int unit, int order) {
  int head = free_lists[order];
  blocks[unit] = (Block){kNone, head, order, 1};
  if (head != kNone) blocks[head].previous = unit;
  free_lists[order] = unit;
}

static void unlink_free(int unit) {
  Block* block = &blocks[unit];
  block->is_free = 0;
  if (block->next != kNone) blocks[block->next].previous = block->previous;
  if (block->previous != kNone) {
    blocks[block->previous].next = block->next;
  } else {
    free_lists[block->order] = block->next;
  }
}

static uint8_t* allocate(int size) {
  int wanted = 0;
  while (kUnitSize << wanted < size) wanted++;
  int order = wanted;
  while (order <= kMaxOrder && free_lists[order] == kNone) order++;
  if (order > kMaxOrder) return NULL;
  int unit = free_lists[order];
  unlink_free(unit);
  while (order-- > wanted) push_free(unit + (1 << order), order);
  blocks[unit].order = wanted;
  return arena + unit * kUnitSize;
}

static void release(const uint8_t* memory) {
  int unit = (int)(memory - arena) / kUnitSize;
  int order = blocks[unit].order;
  for (; order < kMaxOrder; order++) {
    int buddy = unit ^ (1 << order);
    if (!blocks[buddy].is_free || blocks[buddy].order != order) break;
    unlink_free(buddy);
    unit &= buddy;
  }
  push_free(unit, order);
}

static void drop(Handle* handle, uint8_t tag) {
  if (handle->memory == NULL) return;
  check(handle->memory[0] == tag && handle->memory[handle->size - 1] == tag, "no blocks overlap");
  release(handle->memory);
}

int main(int argc, char** argv) {
  static Handle handles[kHandles];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  for (int order = 0; order <= kMaxOrder; order++) free_lists[order] = kNone;
  push_free(0, kMaxOrder);
  uint64_t refused = 0;
  uint64_t sum = 0;
  for (int64_t step = 0; step < 30000 * (int64_t)scale; step++) {
    int index = rng_below(&rng, kHandles);
    Handle* handle = &handles[index];
    drop(handle, (uint8_t)index);
    handle->size = 1 + rng_below(&rng, 16 << rng_below(&rng, 8));
    handle->memory = allocate(handle->size);
    if (handle->memory == NULL) {
      refused++;
      continue;
    }
    memset(handle->memory, (uint8_t)index, handle->size);
    sum = mix(sum, handle->memory - arena);
  }
  for (int i = 0; i < kHandles; i++) drop(&handles[i], (uint8_t)i);
  check(free_lists[kMaxOrder] == 0, "the arena merges back into one block");
  report("refused", refused);
  report("checksum", sum);
  return 0;
}
