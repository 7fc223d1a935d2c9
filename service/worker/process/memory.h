#ifndef OPTGYM_SERVICE_WORKER_PROCESS_MEMORY_H_
#define OPTGYM_SERVICE_WORKER_PROCESS_MEMORY_H_

#include <cstdint>

// Runs in workers: lays their memory out so that a fork takes few page faults. Left alone, a fork
// faults in its code and copies its heap 4 kB at a time, which costs as much as ten small steps.
// Where the kernel gives no transparent huge pages, these functions change nothing.
namespace optgym {

// Moves the program's code into huge pages, which forks inherit ready mapped. Call once, first.
void PrepareMemory();

// In a new fork: copies the heap in one go, into huge pages of its own.
void UnshareHeap();

int64_t HeapBytes();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_WORKER_PROCESS_MEMORY_H_
