#include "service/daemon/workers/snapshot_policy.h"

namespace optgym {
namespace {

constexpr int64_t kRememberedForks = 10'000;

}  // namespace

SnapshotPolicy::SnapshotPolicy(int64_t template_bytes)
    : fork_micros_(500 + (template_bytes / 1500)) {}

void SnapshotPolicy::NoteComputed(int64_t micros) {
  computed_ += micros;
  if (computed_ < kRememberedForks * fork_micros_) return;
  computed_ /= 2;
  replayed_ /= 2;
}

bool SnapshotPolicy::PaysAtBranch(int64_t unsaved) const { return unsaved > fork_micros_ / 2; }

bool SnapshotPolicy::PaysAmongSharedSteps(int64_t unsaved) const {
  return unsaved > 4 * fork_micros_;
}

bool SnapshotPolicy::PaysAmongNewSteps(int64_t unsaved) const {
  return unsaved > 8 * fork_micros_ && replayed_ > computed_ / 20;
}

}  // namespace optgym
