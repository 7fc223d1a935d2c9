#include "service/base/lru_map.h"

#include <string>

#include "catch2/catch_test_macros.hpp"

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

TEST_CASE("The newest entry stays, whatever it weighs and however small the capacity gets") {
  LruMap<int, std::string> map(8);
  map.Put("a", 0, 2);
  map.Put("b", 1, 2);
  map.SetCapacity(1);
  CHECK(map.Find("a") == nullptr);
  map.Put("c", 2, 99);
  CHECK(*map.Find("c") == 2);
  CHECK(map.weight() == 99);
}

}  // namespace
}  // namespace optgym
