#ifndef OPTGYM_SERVICE_BASE_ASYNC_SIGNAL_H_
#define OPTGYM_SERVICE_BASE_ASYNC_SIGNAL_H_

#include <coroutine>
#include <cstdint>
#include <list>
#include <memory>

#include "service/base/async/loop.h"
#include "service/base/async/task.h"

// How coroutines in the Loop wait for each other.
namespace optgym {

class Waiter;

// Numbers the tokens and certificates with which calls are made.
using Caller = int32_t;
inline constexpr Caller kAnyone = 0;  // Where the daemon asks for none, and for its own work.

// The error of work that was given up.
Error Cancelled();

// Ends every wait that is made for one call, once its client has gone, and says whose call that is.
// It must outlive those waits. Lives in the Loop.
class Cancellation {
 public:
  Cancellation() = default;
  explicit Cancellation(Caller caller) : caller_(caller) {}

  Caller caller() const { return caller_; }
  void Cancel();
  bool cancelled() const { return cancelled_; }

 private:
  friend Waiter;
  Caller caller_ = kAnyone;
  bool cancelled_ = false;
  std::list<Waiter*> waiters_;
};

// A condition variable for coroutines. It does not own its waiters, and destroying it wakes them.
// Lives in the Loop.
class Signal {
 public:
  explicit Signal(Loop& loop) : loop_(loop) {}
  Signal(const Signal&) = delete;
  ~Signal() { NotifyAll(); }

  // Awaiting gives false if the wait was cancelled.
  Waiter Wait(Cancellation& cancellation);
  Waiter Wait();
  // Wakes the earliest waiter. False if there is none.
  bool NotifyOne();
  void NotifyAll();

 private:
  friend Waiter;
  Loop& loop_;
  std::list<Waiter*> waiters_;
};

// One wait on a Signal, kept in the frame of the coroutine that awaits it. It borrows the signal
// and the cancellation, and either of them can wake it. Lives in the Loop.
class [[nodiscard]] Waiter {
 public:
  Waiter(Signal& signal, Cancellation* cancellation)
      : signal_(signal), cancellation_(cancellation) {}

  bool await_ready() const { return cancellation_ != nullptr && cancellation_->cancelled_; }
  void await_suspend(std::coroutine_handle<> coroutine);
  bool await_resume() const { return notified_; }
  void Wake(bool notified);

 private:
  Signal& signal_;
  Cancellation* cancellation_;
  std::coroutine_handle<> coroutine_;
  std::list<Waiter*>::iterator in_signal_;
  std::list<Waiter*>::iterator in_cancellation_;
  bool notified_ = false;
};

// Hands out a number of permits. Callers take turns, and each one's calls are served in order. It
// must outlive its permits. Lives in the Loop, where permits must also be dropped.
class Semaphore {
 public:
  struct Release {
    void operator()(Semaphore* semaphore) const;
    Caller caller;
  };
  using Permit = std::unique_ptr<Semaphore, Release>;

  // No caller but kAnyone holds more than `share`.
  Semaphore(Loop& loop, int64_t permits, int64_t share = INT64_MAX)
      : loop_(loop), free_(permits), share_(share) {}

  Task<Result<Permit>> Acquire(Cancellation& cancellation);
  int64_t free() const { return free_; }

 private:
  struct Line {
    Line(Loop& loop, Caller of) : caller(of), waiting(loop) {}
    const Caller caller;
    int64_t held = 0;
    Signal waiting;
  };

  Line& LineOf(Caller caller);
  bool MayTake(const Line& line) const { return line.caller == kAnyone || line.held < share_; }

  Loop& loop_;
  int64_t free_;
  const int64_t share_;
  std::list<Line> lines_;  // The one whose turn is next comes first.
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BASE_ASYNC_SIGNAL_H_
