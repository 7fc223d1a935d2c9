#include "service/env/shared_table.h"

#include <sys/wait.h>
#include <unistd.h>

#include "catch2/catch_test_macros.hpp"
#include "service/base/hash.h"

namespace optgym {
namespace {

TEST_CASE("What a fork puts into a SharedTable, its parent finds") {
  SharedTable table(64);
  const pid_t child = fork();
  if (child == 0) {
    table.Put(HashOf(1), "one");
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  CHECK(table.Find(HashOf(1)) == "one");
  CHECK(!table.Find(HashOf(2)));
}

TEST_CASE("A full SharedTable forgets old entries, and never gives a wrong one") {
  SharedTable table(64);
  const auto value = [](size_t i) { return std::string(i % 200, 'x') + std::to_string(i); };
  for (size_t i = 0; i < 5000; ++i) {
    table.Put(HashOf(i), value(i));
    REQUIRE(table.Find(HashOf(i)) == value(i));
    for (size_t old = i - std::min<size_t>(i, 100); old < i; ++old) {
      if (const auto found = table.Find(HashOf(old))) REQUIRE(*found == value(old));
    }
  }
  CHECK(!table.Find(HashOf(0)));
}

}  // namespace
}  // namespace optgym
