#ifndef OPTGYM_SERVICE_BASE_ASYNC_BACKGROUND_H_
#define OPTGYM_SERVICE_BASE_ASYNC_BACKGROUND_H_

#include <functional>

#include "service/base/async/signal.h"

namespace optgym {

// Runs work that belongs to no call. Stop must have ended before this, or anything that the work
// uses, is destroyed. It borrows the Loop, and lives in it.
class Background {
 public:
  explicit Background(Loop& loop) : ended_(loop) {}

  // NOLINTNEXTLINE(performance-unnecessary-value-param): the copy keeps its captures alive.
  Detached Start(std::function<Task<Status>(Cancellation&)> work) {
    ++running_;
    if (!stopping_.cancelled()) std::ignore = co_await work(stopping_);
    --running_;
    ended_.NotifyAll();
  }

  // Cancels all of it, and waits for it.
  Task<Status> Stop() {
    stopping_.Cancel();
    while (running_ > 0) co_await ended_.Wait();
    co_return Status();
  }

  int64_t running() const { return running_; }

 private:
  Cancellation stopping_;
  Signal ended_;
  int64_t running_ = 0;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BASE_ASYNC_BACKGROUND_H_
