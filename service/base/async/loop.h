#ifndef OPTGYM_SERVICE_BASE_ASYNC_LOOP_H_
#define OPTGYM_SERVICE_BASE_ASYNC_LOOP_H_

#include <chrono>
#include <coroutine>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <thread>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/any_invocable.h"
#include "absl/functional/function_ref.h"
#include "absl/synchronization/mutex.h"

namespace optgym {

using Clock = std::chrono::steady_clock;

// The one lock under which the daemon's sessions, cache and workers live, and the thread that waits
// for their sockets and timers. Code "in the loop" holds that lock, and never blocks. Any thread
// can enter, so a request that the cache answers never changes threads.
//
// It owns that thread, and only borrows the descriptors that it watches. It must outlive all that
// lives in it. Enter and Stop are called outside the loop, and all other methods in it.
class Loop {
 public:
  Loop();
  ~Loop();

  // Runs `body` in the loop, then the coroutines that it woke, then what they deferred.
  void Enter(absl::FunctionRef<void()> body) ABSL_LOCKS_EXCLUDED(mutex_);
  // Ends the process if nobody is in the loop. The compiler can't follow a lock through coroutines,
  // so what lives in the loop says so with this, and not with annotations.
  void AssertEntered() const ABSL_ASSERT_EXCLUSIVE_LOCK(mutex_) { mutex_.AssertHeld(); }
  // Ends the loop's thread: no more sockets or timers are served.
  void Stop();

  void Resume(std::coroutine_handle<> coroutine) {
    AssertEntered();
    ready_.push_back(coroutine);
  }
  // Runs `work` on this thread as soon as it has left the loop.
  void Defer(absl::AnyInvocable<void()> work) {
    AssertEntered();
    deferred_.push_back(std::move(work));
  }

  // Calls `on_ready` while `fd` can be read, or with `writing`, written. It may be called in vain.
  void Watch(int fd, std::function<void()> on_ready);
  void WatchWriting(int fd, bool writing);
  void Unwatch(int fd);

  using Timer = std::pair<Clock::time_point, uint64_t>;
  Timer After(Clock::duration delay, std::function<void()> on_time);
  // Does nothing if `timer` has fired.
  void Cancel(const Timer& timer) {
    AssertEntered();
    timers_.erase(timer);
  }

 private:
  void Run();
  void Arm(Clock::time_point when);
  void FireTimers();

  absl::Mutex mutex_;
  std::deque<std::coroutine_handle<>> ready_ ABSL_GUARDED_BY(mutex_);
  std::vector<absl::AnyInvocable<void()>> deferred_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<int, std::function<void()>> watches_ ABSL_GUARDED_BY(mutex_);
  std::map<Timer, std::function<void()>> timers_ ABSL_GUARDED_BY(mutex_);
  uint64_t timers_made_ ABSL_GUARDED_BY(mutex_) = 0;
  Clock::time_point armed_ ABSL_GUARDED_BY(mutex_) = Clock::time_point::max();
  bool stopping_ = false;  // Only the loop's own thread uses it.
  const int epoll_;
  const int timer_fd_;
  std::thread thread_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BASE_ASYNC_LOOP_H_
