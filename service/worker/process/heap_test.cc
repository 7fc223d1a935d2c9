#include "service/worker/process/heap.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <random>
#include <span>
#include <utility>
#include <vector>

namespace optgym {
namespace {

// The heap never shrinks, so a test that grows it must not do so in the process that all share.
bool InFork(auto check) {
  if (fork() == 0) _exit(check() ? 0 : 1);
  int status = -1;
  wait(&status);
  return status == 0;
}

bool IsAll(std::span<const char> bytes, char value) {
  return std::ranges::count(bytes, value) == std::ssize(bytes);
}

// NOLINTBEGIN(*-no-malloc, *-unix.Malloc)

bool BlocksKeepTheirBytes() {
  std::mt19937 chance(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<std::span<char>> blocks(100);
  bool kept = true;
  for (int round = 0; round < 4000; ++round) {
    const size_t slot = chance() % blocks.size();
    const auto mark = static_cast<char>(slot + 1);
    std::span<char>& block = blocks[slot];
    kept &= IsAll(block, mark);
    // At or just past the boundaries between sizes.
    const size_t size = ((1 + (chance() % 8)) << (chance() % 20)) + (chance() % 2);
    void* memory = nullptr;
    if (round % 2 == 0) {
      memory = std::realloc(block.data(), size);
      kept &= IsAll({static_cast<char*>(memory), std::min(size, block.size())}, mark);
    } else {
      std::free(block.data());
      memory = round % 4 == 1 ? std::malloc(size) : std::calloc(size, 1);
      kept &= round % 4 == 1 || IsAll({static_cast<char*>(memory), size}, 0);
    }
    kept &= reinterpret_cast<uintptr_t>(memory) % 16 == 0;
    block = {static_cast<char*>(memory), size};
    std::ranges::fill(block, mark);
  }
  return kept;
}

// NOLINTEND(*-no-malloc, *-unix.Malloc)

TEST_CASE("Blocks of any size keep their bytes through malloc, calloc, realloc and free") {
  CHECK(InFork(BlocksKeepTheirBytes));
}

TEST_CASE("The pages of freed blocks of any size leave their lists") {
  CHECK(InFork([] {
    ReleaseEmptyPages();
    const int64_t before = ListedBytes();
    for (size_t size = 24; size < 2 << 20; size += size / 5) {
      const std::vector blocks(9, std::vector<char>(size));
      if (std::cmp_less(ListedBytes(), 9 * size)) return false;
    }
    ReleaseEmptyPages();
    return ListedBytes() < before + (100 << 10);  // It needs a little itself.
  }));
}

TEST_CASE("A fork allocates in no huge page of its parent") {
  const auto huge_page = [](const std::vector<char>& bytes) {
    return reinterpret_cast<uintptr_t>(bytes.data()) >> 21;
  };
  const std::vector<char> parents(48);
  const int64_t before = ListedBytes();
  CHECK(InFork([&] {
    LeaveParentsPages();
    const std::vector<char> own(48);
    return huge_page(own) > huge_page(parents) && ListedBytes() == before + 4096;
  }));
}

}  // namespace
}  // namespace optgym
