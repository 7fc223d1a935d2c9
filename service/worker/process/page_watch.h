#ifndef OPTGYM_SERVICE_WORKER_PROCESS_PAGE_WATCH_H_
#define OPTGYM_SERVICE_WORKER_PROCESS_PAGE_WATCH_H_

#include <array>
#include <cstdint>
#include <span>

// Runs in workers: remembers the hashes of pages that are seldom written. A watched page is
// read-only, and the handler of SIGSEGV must end its watch at the first write.
//
// A system call that writes to one fails instead, and so does code that has blocked signals. End
// all watches before reading a file, before a fork, and in the handler of any other signal.
namespace optgym {

// Watches the whole pages in the first 4 MB of each part. Does nothing while earlier ones are.
void Watch(const std::array<std::span<char>, 2>& parts);

// HashOfChunk of a page or a part of one. It doesn't read a whole page that is watched.
uint64_t CurrentHash(std::span<const char> chunk);

// Makes the page at `address` writable. False if it was not watched.
bool EndWatch(const void* address);

void EndAllWatches();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_WORKER_PROCESS_PAGE_WATCH_H_
