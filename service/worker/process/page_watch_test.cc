#include "service/worker/process/page_watch.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <cerrno>

#include "service/worker/process/chunk_hash.h"
#include "service/worker/process/last_words.h"

namespace optgym {
namespace {

constexpr size_t kPage = 4096;

alignas(kPage) std::array<char, 4 * kPage> memory;

std::span<char> Page(size_t number) { return std::span(memory).subspan(number * kPage, kPage); }
void Write(size_t page) { *static_cast<volatile char*>(&Page(page)[100]) = 'x'; }
bool HashIsTrue(size_t page) { return CurrentHash(Page(page)) == HashOfChunk(Page(page)); }

// Runs `check` in a worker that watches all of `memory` but its first byte.
bool WhileWatching(auto check) {
  if (fork() == 0) {
    InstallLastWords({.memory_bytes = 256 << 20});
    Watch({std::span(memory).subspan(1), {}});
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  wait(&status);
  return status == 0;
}

TEST_CASE("A write ends the watch of its page alone, and leaves errno as it was") {
  CHECK(WhileWatching([] {
    errno = EDOM;
    Write(2);
    return errno == EDOM && HashIsTrue(2) && HashIsTrue(3) && !EndWatch(Page(2).data()) &&
           EndWatch(Page(3).data());
  }));
}

TEST_CASE("Part of a page is not watched") {
  CHECK(WhileWatching([] { return !EndWatch(&memory[1]) && EndWatch(Page(1).data()); }));
}

TEST_CASE("A system call can write to a page once the watches have ended") {
  CHECK(WhileWatching([] {
    const bool refused = getcwd(Page(1).data(), kPage) == nullptr;
    EndAllWatches();
    return refused && getcwd(Page(1).data(), kPage) != nullptr && HashIsTrue(1);
  }));
}

TEST_CASE("A watched page can be written when memory has run out") {
  CHECK(WhileWatching([] {
    while (mmap(nullptr, kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
           MAP_FAILED) {
    }
    Write(1);
    return HashIsTrue(1);
  }));
}

}  // namespace
}  // namespace optgym
