#ifndef OPTGYM_SERVICE_ASYNC_SIGNAL_H_
#define OPTGYM_SERVICE_ASYNC_SIGNAL_H_

#include <coroutine>
#include <cstdint>
#include <list>
#include <memory>

#include "service/async/loop.h"
#include "service/async/task.h"

// How coroutines in the Loop wait for each other.
namespace optgym {

class Waiter;

// The error of work that was given up.
Error Cancelled();

// Belongs to a call: ends every wait made for it, once its client has gone.
class Cancellation {
 public:
  void Cancel();
  bool cancelled() const { return cancelled_; }

 private:
  friend Waiter;
  bool cancelled_ = false;
  std::list<Waiter*> waiters_;
};

// A condition variable. Destroying it wakes its waiters.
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

// Hands out a number of permits, first come first served.
class Semaphore {
 public:
  struct Release {
    void operator()(Semaphore* semaphore) const;
  };
  using Permit = std::unique_ptr<Semaphore, Release>;

  Semaphore(Loop& loop, int64_t permits) : freed_(loop), free_(permits) {}

  Task<Result<Permit>> Acquire(Cancellation& cancellation);
  int64_t free() const { return free_; }

 private:
  Signal freed_;
  int64_t free_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ASYNC_SIGNAL_H_
