#include "service/daemon/episode/step_runner.h"

#include "catch2/catch_test_macros.hpp"
#include "service/daemon/episode/testing/test_bed.h"

namespace optgym {
namespace {

TEST_CASE("Episodes that meet share all that follows") {
  TestBed bed;
  Episode first = bed.NewEpisode();
  REQUIRE(bed.Step(first, {"add", "double", "double"}).ok());
  Episode second = bed.NewEpisode();
  REQUIRE(bed.Step(second, {"double"}).ok());  // Both have then counted to 2.
  const int64_t computed = bed.cache.stats().computed;
  CHECK(CountOf(bed.Step(second, {"double", "double"})) == 8);
  CHECK(bed.cache.stats().computed == computed);
}

TEST_CASE("Without a cache, every step is computed") {
  TestBed bed({.cache_mb = 0});
  for (int i = 0; i < 2; ++i) {
    Episode episode = bed.NewEpisode();
    CHECK(CountOf(bed.Step(episode, {"add", "double"})) == 4);
  }
  CHECK(bed.cache.stats().computed == 4);
}

TEST_CASE("A crash is tried twice, reported once, and then remembered") {
  TestBed bed;
  Episode episode = bed.NewEpisode();
  for (int i = 0; i < 2; ++i) CHECK(bed.Step(episode, {"crash"}).error().reason == "CRASH");
  CHECK(bed.pool->stats().crashed == 2);
  CHECK(bed.failures == std::vector<std::string>{"CRASH"});
}

TEST_CASE("Kills from outside are retried, and never remembered") {
  TestBed bed;
  Episode episode = bed.NewEpisode();
  CHECK(bed.Step(episode, {"die"}).error().code == Code::kUnavailable);
  const int64_t killed = bed.pool->stats().killed;
  CHECK(killed > 2);
  CHECK(!bed.Step(episode, {"die"}).ok());
  CHECK(bed.pool->stats().killed == 2 * killed);
}

}  // namespace
}  // namespace optgym
