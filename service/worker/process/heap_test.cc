#include "service/worker/process/heap.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <random>
#include <span>
#include <vector>

namespace optgym {
namespace {

// NOLINTBEGIN(*-no-malloc)

bool IsAll(std::span<const char> bytes, char value) {
  return std::ranges::count(bytes, value) == std::ssize(bytes);
}

TEST_CASE("Blocks of any size keep their bytes through malloc, calloc, realloc and free") {
  std::mt19937 chance(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<std::span<char>> blocks(100);
  for (int round = 0; round < 10'000; ++round) {
    const size_t slot = chance() % blocks.size();
    const auto mark = static_cast<char>(slot + 1);
    std::span<char>& block = blocks[slot];
    REQUIRE(IsAll(block, mark));
    // At or just past the boundaries between sizes.
    const size_t size = ((1 + (chance() % 8)) << (chance() % 17)) + (chance() % 2);
    void* memory = nullptr;
    if (round % 2 == 0) {
      memory = std::realloc(block.data(), size);
      REQUIRE(IsAll({static_cast<char*>(memory), std::min(size, block.size())}, mark));
    } else {
      std::free(block.data());
      memory = round % 4 == 1 ? std::malloc(size) : std::calloc(size, 1);
      REQUIRE((round % 4 == 1 || IsAll({static_cast<char*>(memory), size}, 0)));
    }
    REQUIRE(reinterpret_cast<uintptr_t>(memory) % 16 == 0);
    block = {static_cast<char*>(memory), size};
    std::ranges::fill(block, mark);
  }
  for (const std::span<char> block : blocks) std::free(block.data());
}

// NOLINTEND(*-no-malloc)

TEST_CASE("A fork allocates in no huge page of its parent") {
  const auto huge_page = [](const std::vector<char>& bytes) {
    return reinterpret_cast<uintptr_t>(bytes.data()) >> 21;
  };
  const std::vector<char> parents(48);
  const int64_t before = ListedBytes();
  if (fork() == 0) {
    LeaveParentsPages();
    const std::vector<char> own(48);
    _exit(huge_page(own) > huge_page(parents) && ListedBytes() == before + 4096 ? 0 : 1);
  }
  int status = -1;
  wait(&status);
  CHECK(status == 0);
}

}  // namespace
}  // namespace optgym
