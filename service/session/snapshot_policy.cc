#include "service/session/snapshot_policy.h"

#include <cstdlib>

namespace optgym {
namespace {

constexpr int64_t kRememberedForks = 10'000;
int64_t K(const char* name, int64_t usual) { return getenv(name) ? atoi(getenv(name)) : usual; }

}  // namespace

SnapshotPolicy::SnapshotPolicy(int64_t template_bytes)
    : fork_micros_(500 + (template_bytes / 1500)) {}

void SnapshotPolicy::NoteComputed(int64_t micros) {
  computed_ += micros;
  if (computed_ < kRememberedForks * fork_micros_) return;
  computed_ /= 2;
  replayed_ /= 2;
}

bool SnapshotPolicy::AtBranch(int64_t unsaved) const {
  return unsaved > fork_micros_ * K("KB", 5) / 10;
}

bool SnapshotPolicy::OnSharedWay(int64_t unsaved) const {
  return unsaved > K("KS", 4) * fork_micros_;
}

bool SnapshotPolicy::OnNewWay(int64_t unsaved) const {
  return unsaved > K("KN", 10) * fork_micros_ && replayed_ > computed_ / 20;
}

}  // namespace optgym
