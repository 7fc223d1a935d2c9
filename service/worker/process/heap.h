#ifndef OPTGYM_SERVICE_WORKER_PROCESS_HEAP_H_
#define OPTGYM_SERVICE_WORKER_PROCESS_HEAP_H_

#include <cstdint>
#include <span>

// A worker's `new` and `malloc`. Passes make and drop small objects all the time, and with one
// thread a free list for each size does that in a few instructions. What is too large for those
// goes to the C library.
namespace optgym {

// Call before a fork.
void NoteSharedPages();

// Call in a new fork. It then allocates from huge pages of its own: the free blocks of its parent
// are scattered, and each page of them would have to be copied.
void LeaveParentsPages();

// The size of all that has been set aside for free lists.
int64_t ListedBytes();

// Takes the pages whose blocks are all free out of their lists.
void ReleaseEmptyPages();

// What an image must hold besides static data: the pages, unless they are unused, and their table.
std::span<char> HeapPages();
std::span<char> HeapTable();
bool IsUnusedPage(const void* address);
// For loading an image, which must follow at once: makes that many bytes of pages writable.
bool ClaimHeap(size_t bytes);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_WORKER_PROCESS_HEAP_H_
