#ifndef OPTGYM_SERVICE_WORKER_PROCESS_MEMORY_H_
#define OPTGYM_SERVICE_WORKER_PROCESS_MEMORY_H_

#include <cstdint>

// Runs in workers: the layout of their memory.
namespace optgym {

// Moves the program's code and constants into huge pages, where the kernel gives them. Forks
// inherit those ready mapped, and would otherwise each fault them in again. Call once, first.
void PrepareMemory();

// Changes the order of the addresses that the next allocations get.
void ShuffleHeap(uint32_t seed);

int64_t HeapBytes();

// The most that this has found so far. Pages stay with the process when they leave the heap.
int64_t PeakHeapBytes();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_WORKER_PROCESS_MEMORY_H_
