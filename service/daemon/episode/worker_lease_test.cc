#include "service/daemon/episode/worker_lease.h"

#include "catch2/catch_test_macros.hpp"
#include "service/daemon/episode/testing/test_bed.h"

namespace optgym {
namespace {

TEST_CASE("An owner's worker goes on from where it stood") {
  TestBed bed({.cache_mb = 0});
  const uint64_t owner = bed.pool->NewOwner();
  Episode episode = bed.NewEpisode();
  REQUIRE(bed.Step(episode, {"add"}, owner).ok());
  const int64_t forked = bed.pool->stats().forked;
  for (int i = 0; i < 5; ++i) REQUIRE(bed.Step(episode, {"add"}, owner).ok());
  CHECK(bed.pool->stats().forked == forked);
  CHECK(bed.cache.stats().replayed == 0);
}

TEST_CASE("An episode that has lost its worker replays only the steps that changed something") {
  TestBed bed;
  const uint64_t owner = bed.pool->NewOwner();
  Episode episode = bed.NewEpisode();
  REQUIRE(bed.Step(episode, {"add", "wait", "double", "wait"}, owner).ok());
  bed.loop.Enter([&] { bed.pool->Take(owner); });
  CHECK(CountOf(bed.Step(episode, {"add"}, owner)) == 5);
  CHECK(bed.cache.stats().replayed == 2);
}

TEST_CASE("A dear replay of shared steps leaves a snapshot, which the next episode forks") {
  TestBed bed;
  for (const char* last : {"wait", "double", "add"}) {
    Episode episode = bed.NewEpisode();
    REQUIRE(bed.Step(episode, {"slow-add", last}).ok());
  }
  CHECK(bed.cache.stats().replayed == 1);
}

TEST_CASE("A worker that has changed nothing at a branch is used again, with no fork") {
  TestBed bed;
  const auto play = [&](const std::vector<std::string>& names) {
    Episode episode = bed.NewEpisode();
    return CountOf(bed.Step(episode, names));
  };
  REQUIRE(play({"wait"}) == 1);
  const int64_t forked = bed.pool->stats().forked;
  CHECK(play({"double"}) == 2);
  CHECK(bed.pool->stats().forked == forked);
  CHECK(play({"add", "add"}) == 3);  // The template is still there, and still at the start.
}

TEST_CASE("A template that has been dropped is made again") {
  TestBed bed({.worker_idle_seconds = 0});
  bed.loop.Enter([&] { bed.pool->DropExpired(); });
  REQUIRE(bed.pool->size() == 0);
  Episode episode = bed.NewEpisode();
  CHECK(CountOf(bed.Step(episode, {"double"})) == 2);
}

TEST_CASE("A replay that never gives the same state again is an error") {
  TestBed bed;
  Episode episode = bed.NewEpisode();
  REQUIRE(bed.Step(episode, {"add-pid"}).ok());
  CHECK(bed.Step(episode, {"add"}).error().reason == "REPLAY_DIVERGED");
}

}  // namespace
}  // namespace optgym
