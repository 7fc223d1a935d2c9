#ifndef OPTGYM_SERVICE_DAEMON_WORKERS_SNAPSHOT_POLICY_H_
#define OPTGYM_SERVICE_DAEMON_WORKERS_SNAPSHOT_POLICY_H_

#include <cstdint>

namespace optgym {

// Says when it is worth a fork to leave a snapshot in one problem. All times are microseconds of
// CPU, and `unsaved` is the work that a snapshot would spare the next episode that comes this way.
// Lives in the Loop.
class SnapshotPolicy {
 public:
  SnapshotPolicy() = default;
  explicit SnapshotPolicy(int64_t template_bytes);

  // About what a fork costs, with its page faults and its exit.
  int64_t fork_micros() const { return fork_micros_; }

  // Call after steps that no episode had taken.
  void NoteComputed(int64_t micros);
  // Call after a replay of steps that several episodes have taken.
  void NoteReplayed(int64_t micros) { replayed_ += micros; }

  // At the state where an episode leaves the steps that it shares with others. More are likely to
  // leave there, so little work is enough.
  bool PaysAtBranch(int64_t unsaved) const;
  // In the middle of a long replay of shared steps, on the way to such a state.
  bool PaysAmongSharedSteps(int64_t unsaved) const;
  // Where no other episode has been. That pays only while episodes keep branching off each other,
  // as a search's candidates do.
  bool PaysAmongNewSteps(int64_t unsaved) const;

 private:
  int64_t fork_micros_ = 0;
  int64_t computed_ = 0;  // This sum and the next fade as new steps are computed.
  int64_t replayed_ = 0;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_WORKERS_SNAPSHOT_POLICY_H_
