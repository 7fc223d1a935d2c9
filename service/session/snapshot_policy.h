#ifndef OPTGYM_SERVICE_SESSION_SNAPSHOT_POLICY_H_
#define OPTGYM_SERVICE_SESSION_SNAPSHOT_POLICY_H_

#include <cstdint>

namespace optgym {

// Says when a snapshot of one problem is worth its fork. All times are CPU microseconds, and
// `unsaved` is the work that a worker has done since it last left one. Lives in the Loop.
class SnapshotPolicy {
 public:
  SnapshotPolicy() = default;
  explicit SnapshotPolicy(int64_t template_bytes);

  // About what a fork costs, with its page faults and its exit.
  int64_t fork_micros() const { return fork_micros_; }

  void NoteComputed(int64_t micros);
  // Of a replay along a way that episodes share.
  void NoteReplayed(int64_t micros) { replayed_ += micros; }

  // Where one episode leaves a shared way, others are likely to.
  bool AtBranch(int64_t unsaved) const;
  // Part of the way there.
  bool OnSharedWay(int64_t unsaved) const;
  // Where no other episode has been. It pays only while they keep leaving each other's ways, as a
  // search's candidates do.
  bool OnNewWay(int64_t unsaved) const;

 private:
  int64_t fork_micros_ = 0;
  int64_t computed_ = 0;  // Both fade.
  int64_t replayed_ = 0;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SESSION_SNAPSHOT_POLICY_H_
