#ifndef OPTGYM_SERVICE_DAEMON_OPS_LIMITS_MEMORY_BUDGET_H_
#define OPTGYM_SERVICE_DAEMON_OPS_LIMITS_MEMORY_BUDGET_H_

#include <atomic>
#include <functional>
#include <thread>

#include "absl/synchronization/notification.h"
#include "service/base/async/pacer.h"
#include "service/daemon/ops/limits/limits.h"
#include "service/sandbox/capacity.h"
#include "service/sandbox/running_jobs.h"

namespace optgym {

// Keeps the daemon and all its processes within --memory-mb. It measures what they take, many times
// a second, and acts as that nears the limit:
//
//   70%  Idle workers and the cache shrink.
//   80%  New work waits for what is running.
//   88%  The second largest job is killed, and started again when there is room.
//   94%  The largest is killed too, and fails.
//
// The daemon's own memory can't be had back that way, so new work is refused when there is too much
// of it. It owns a thread, which goes on measuring while the Loop is busy, and borrows the rest.
// Lives in the Loop, but for the constructor, the destructor and jobs().
class MemoryBudget final : public Pacer {
 public:
  // What the daemon may be asked to take on.
  enum class Work : uint8_t { kNewEpisode, kStep };

  MemoryBudget(Loop& loop, const Limits& limits);
  ~MemoryBudget();

  // From now on, calls `shrink` after each measurement. It must fit what is only kept in case to
  // RoomForIdle. It is told whether processes have run out, too.
  void Start(std::function<void(bool out_of_processes)> shrink);

  // The memory of processes that are no jobs, which their owners must keep up to date.
  void SetIdleBytes(int64_t bytes) { idle_bytes_ = bytes; }
  void SetBackendsBytes(int64_t bytes) { backends_bytes_ = bytes; }
  RunningJobs& jobs() { return jobs_; }

  // How much idle workers may take now. It is negative when the rest alone takes too much.
  int64_t RoomForIdle() const;

  // Whether WaitToStart would wait.
  bool crowded() const { return used() > Percent(80) && jobs_.bytes() > 0; }
  Task<Status> WaitToStart(Cancellation& cancellation) override;
  Task<Status> WaitToRetry(const Error& shortage, Cancellation& cancellation) override;

  // Whether the daemon itself holds too much for `work`.
  bool Full(Work work) const { return own_bytes_ > Percent(work == Work::kStep ? 65 : 50); }
  // Waits for that to pass, and fails if it doesn't.
  Task<Status> Admit(Work work, Cancellation& cancellation);

  // Waits for the next measurement. False if the call was cancelled.
  Waiter Tick(Cancellation& cancellation) { return ticked_.Wait(cancellation); }

  int64_t Percent(int64_t share) const { return (limits_.memory_mb << 20) / 100 * share; }
  int64_t used() const { return own_bytes_ + backends_bytes_ + idle_bytes_ + jobs_.bytes(); }

 private:
  // How long the jobs can go unmeasured before they could pass the limit.
  std::chrono::milliseconds TimeToFill() const;
  void Watch();
  void MeasureOwn(bool trim);
  void OnTick();

  Loop& loop_;
  const Limits& limits_;
  const int64_t cores_ = Cores();
  RunningJobs jobs_;
  std::atomic<int64_t> own_bytes_ = 0;
  std::atomic<int64_t> backends_bytes_ = 0;
  std::atomic<int64_t> idle_bytes_ = 0;
  std::atomic<int64_t> largest_job_ = 0;
  std::atomic<int64_t> most_idle_ = INT64_MAX;  // By what other programs have left.
  int64_t least_own_ = 0;  // Since the heap was last trimmed. Only the thread uses it.
  std::function<void(bool)> shrink_;
  bool out_of_processes_ = false;
  Signal ticked_;
  Signal room_for_one_;
  absl::Notification stop_;
  std::jthread thread_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_OPS_LIMITS_MEMORY_BUDGET_H_
