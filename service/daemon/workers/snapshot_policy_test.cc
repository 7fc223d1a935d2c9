#include "service/daemon/workers/snapshot_policy.h"

#include <catch2/catch_test_macros.hpp>

namespace optgym {
namespace {

TEST_CASE("New ways get snapshots only while episodes are being replayed") {
  SnapshotPolicy policy(4 << 20);
  const int64_t fork = policy.fork_micros();
  policy.NoteComputed(100 * fork);
  CHECK_FALSE(policy.PaysAmongNewSteps(100 * fork));
  policy.NoteReplayed(20 * fork);
  CHECK(policy.PaysAmongNewSteps(100 * fork));
  CHECK_FALSE(policy.PaysAmongNewSteps(fork));
  policy.NoteComputed(1000 * fork);
  CHECK_FALSE(policy.PaysAmongNewSteps(100 * fork));
}

TEST_CASE("A search gets its snapshots soon, however long the work before it") {
  SnapshotPolicy policy(4 << 20);
  const int64_t fork = policy.fork_micros();
  for (int i = 0; i < 10'000; ++i) policy.NoteComputed(100 * fork);
  policy.NoteReplayed(1000 * fork);
  CHECK(policy.PaysAmongNewSteps(100 * fork));
}

}  // namespace
}  // namespace optgym
