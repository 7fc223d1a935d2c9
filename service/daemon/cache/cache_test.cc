#include "service/daemon/cache/cache.h"

#include <set>

#include "catch2/catch_test_macros.hpp"

namespace optgym {
namespace {

Value TextOf(size_t bytes) { return Value::Of(std::string(bytes, 'x')); }

Detached WaitFor(Signal& signal, bool& woken) { woken = co_await signal.Wait(); }

TEST_CASE("The cache keeps within its bytes, and forgets the longest unused entry") {
  Loop loop;
  Cache cache(loop, 10'000);
  loop.Enter([&] {
    for (uint64_t key = 0; key < 100; ++key) {
      cache.Put(key, TextOf(1000));
      CHECK(cache.Find(0) != nullptr);
      CHECK(cache.bytes() <= 10'000);
    }
    CHECK(cache.Find(1) == nullptr);
    CHECK(cache.Find(99) != nullptr);
  });
}

TEST_CASE("An entry that is too large to be worth keeping pushes nothing out") {
  Loop loop;
  Cache cache(loop, 10'000);
  loop.Enter([&] {
    cache.Put(1, TextOf(10));
    cache.Put(2, TextOf(9000));
    CHECK(cache.Find(1) != nullptr);
    CHECK(cache.Find(2) == nullptr);
  });
}

TEST_CASE("Keys tell states, actions, parameters and observations apart") {
  const Action text{Action::Kind::kPipeline, 0, "Ir"};
  const std::set<uint64_t> keys = {Cache::Key(1, Action{.index = 0}),
                                   Cache::Key(2, Action{.index = 0}),
                                   Cache::Key(1, Action{.index = 1}),
                                   Cache::Key(1, Action{.parameters = {{"a", "1"}}}),
                                   Cache::Key(1, Action{.parameters = {{"a", "2"}}}),
                                   Cache::Key(1, text),
                                   Cache::Key(1, "Ir")};
  CHECK(keys.size() == 7);
}

TEST_CASE("Those who wait for a claim wake when it is dropped") {
  Loop loop;
  Cache cache(loop, 10'000);
  Claims::Claim claim;
  bool woken = false;
  loop.Enter([&] {
    claim = cache.MakeClaim(5);
    WaitFor(*cache.Claimed(5), woken);
  });
  CHECK(!woken);
  loop.Enter([&] { claim.reset(); });
  CHECK(woken);
  CHECK(cache.Claimed(5) == nullptr);
}

TEST_CASE("A cache of no bytes keeps nothing, and makes nobody wait") {
  Loop loop;
  Cache cache(loop, 0);
  loop.Enter([&] {
    cache.Put(1, Cache::SelfLoop());
    const Claims::Claim claim = cache.MakeClaim(1);
    CHECK(cache.Find(1) == nullptr);
    CHECK(cache.Claimed(1) == nullptr);
  });
}

}  // namespace
}  // namespace optgym
