#include "service/worker/process/memory.h"

#include <unistd.h>

namespace optgym {
extern "C" char end;
char* start;
void PrepareMemory() { start = (char*)sbrk(0); }
void UnshareHeap() {}
int64_t HeapBytes() { return (char*)sbrk(0) - start; }
}  // namespace optgym
