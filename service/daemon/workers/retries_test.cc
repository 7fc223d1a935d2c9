#include "service/daemon/workers/retries.h"

#include "catch2/catch_test_macros.hpp"
#include "service/daemon/workers/worker.h"

namespace optgym {
namespace {

const Reply kKilledReply = Error{Code::kUnavailable, Worker::kKilled, "it was killed"};

TEST_CASE("A crash gets one more try, and again after progress") {
  const Limits limits;
  WorkerStats stats;
  Retries retries(limits, stats, kAnyone);
  const Reply crash = DeathReport{.activity = "gvn", .detail = "Aborted"};
  CHECK(retries.After(crash, "a step").ok());
  retries.Progress();
  CHECK(retries.After(crash, "a step").ok());
  const Status last = retries.After(crash, "a step");
  CHECK(last.error().message == "a step crashed in gvn: Aborted");
  CHECK(IsRepeatable(last.error()));
  CHECK(stats.crashed == 3);
}

TEST_CASE("Work that met a limit is neither tried again nor remembered") {
  const Limits limits;
  WorkerStats stats;
  for (const auto cause : {DeathReport::Cause::kTimeout, DeathReport::Cause::kMemory}) {
    const Status status = Retries(limits, stats, kAnyone).After(DeathReport{cause}, "a step");
    REQUIRE(!status.ok());
    CHECK(!IsRepeatable(status.error()));
  }
  CHECK(stats.timed_out == 1);
  CHECK(stats.out_of_memory == 1);
}

TEST_CASE("Kills from outside are borne twenty times") {
  const Limits limits;
  WorkerStats stats;
  Retries retries(limits, stats, kAnyone);
  for (int i = 0; i < 20; ++i) REQUIRE(retries.After(kKilledReply, "a step").ok());
  CHECK(retries.After(kKilledReply, "a step").error().code == Code::kUnavailable);
}

TEST_CASE("A backend's own error is passed on, and is no death") {
  const Limits limits;
  WorkerStats stats;
  const Reply refusal = Error{Code::kInvalidArgument, "BAD_OPTION", ""};
  CHECK(Retries(limits, stats, kAnyone).After(refusal, "a step").error().reason == "BAD_OPTION");
  CHECK(stats.deaths() == 0);
}

}  // namespace
}  // namespace optgym
