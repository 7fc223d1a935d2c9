#include "service/daemon/episode/episode.h"

#include "catch2/catch_test_macros.hpp"
#include "service/daemon/episode/testing/test_bed.h"

namespace optgym {
namespace {

TEST_CASE("A reward is the fall in its cost since the last call") {
  TestBed bed;
  Episode episode = bed.NewEpisode();
  CHECK(RewardOf(bed.Step(episode, {})) == 0);
  CHECK(RewardOf(bed.Step(episode, {"add", "double"})) == 1 - 4);
  const Result<Timestep> idle = bed.Step(episode, {"wait"});
  CHECK(RewardOf(idle) == 0);
  CHECK(!idle->changed);
  CHECK(idle->step == 3);
}

TEST_CASE("A step that fails leaves the episode where it stood") {
  TestBed bed;
  Episode episode = bed.NewEpisode();
  REQUIRE(bed.Step(episode, {"add"}).ok());
  CHECK(bed.Step(episode, {"double", "crash"}).error().reason == "CRASH");
  CHECK(episode.step() == 1);
  const Result<Timestep> next = bed.Step(episode, {"add"});
  CHECK(CountOf(next) == 3);
  CHECK(RewardOf(next) == -1);
}

TEST_CASE("A fork and its parent go on alone") {
  TestBed bed;
  Episode parent = bed.NewEpisode();
  REQUIRE(bed.Step(parent, {"add", "add"}).ok());
  Episode child = parent.Fork();
  CHECK(CountOf(bed.Step(child, {"double"})) == 6);
  CHECK(CountOf(bed.Step(parent, {"add"})) == 4);
}

TEST_CASE("An action with other parameters is another action") {
  TestBed bed;
  for (const int by : {1, 5}) {
    Episode episode = bed.NewEpisode();
    const Action add =
        *bed.problem->actions->Resolve(NamedAction{"add", {{"by", std::to_string(by)}}});
    CHECK(CountOf(bed.Run<Result<Timestep>>([&] { return episode.Play({add}, bed.never); })) ==
          1 + by);
  }
  CHECK(bed.problem->actions->Resolve(NamedAction{"add", {{"by", "10"}}}).error().reason ==
        "BAD_PARAMETER");
  CHECK(bed.problem->actions->Resolve(NamedAction{"wait", {{"by", "1"}}}).error().reason ==
        "BAD_PARAMETER");
}

}  // namespace
}  // namespace optgym
