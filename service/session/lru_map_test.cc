#include "service/session/lru_map.h"

#include "catch2/catch_test_macros.hpp"
#include "service/session/trail.h"

namespace optgym {
namespace {

TEST_CASE("The longest unused entry is forgotten first") {
  LruMap<int> map(8);
  for (int key = 0; key < 4; ++key) map.Put(key, key, 2);
  REQUIRE(map.Find(0) != nullptr);
  map.Put(4, 4, 2);
  CHECK(map.Find(1) == nullptr);
  CHECK(*map.Find(0) == 0);
  CHECK(map.weight() == 8);
}

TEST_CASE("An entry too large to be worth keeping pushes nothing out") {
  LruMap<int> map(8);
  map.Put(0, 0, 2);
  map.Put(1, 1, 7);
  CHECK(map.Find(1) == nullptr);
  CHECK(map.weight() == 2);
}

TEST_CASE("A trail of a million steps is freed, but for the part that a fork shares") {
  const auto step = std::make_shared<const Transition>();
  const Trail::Ptr shared = std::make_shared<const Trail>(nullptr, step);
  Trail::Ptr trail = shared;
  for (int i = 0; i < 1'000'000; ++i) trail = std::make_shared<const Trail>(trail, step);
  trail.reset();
  CHECK(step.use_count() == 2);
}

}  // namespace
}  // namespace optgym
