#ifndef OPTGYM_SERVICE_BASE_ASYNC_BLOCKING_H_
#define OPTGYM_SERVICE_BASE_ASYNC_BLOCKING_H_

#include <optional>
#include <stop_token>
#include <system_error>
#include <thread>
#include <type_traits>

#include "service/base/async/signal.h"

namespace optgym {

// Runs work that blocks, such as a compiler or the disk, on threads outside the Loop. Each piece of
// work gets a thread of its own, and Run waits for it even when cancelled, so the work may borrow
// from its caller. The pool must outlive every Run. Lives in the Loop.
class BlockingPool {
 public:
  BlockingPool(Loop& loop, int64_t threads) : loop_(loop), threads_(loop, threads, threads / 2) {}

  // `work` takes a stop_token, which cancellation sets, and gives a Result.
  template <typename Work, typename R = std::invoke_result_t<Work, std::stop_token>>
  Task<R> Run(Cancellation& cancellation, Work work) {
    OPTGYM_CO_ASSIGN(const auto permit, co_await threads_.Acquire(cancellation));
    std::optional<R> result;
    Signal finished(loop_);
    std::stop_source stop;
    try {
      std::thread([&, &loop = loop_] {
        R value = work(stop.get_token());
        loop.Enter([&] {
          result = std::move(value);
          finished.NotifyAll();
        });
      }).detach();
    } catch (const std::system_error&) {
      co_return Error{Code::kUnavailable, "NO_THREAD",
                      "no thread can be started; the machine may be out of memory or processes"};
    }
    if (!co_await finished.Wait(cancellation)) {
      stop.request_stop();
      if (!result) co_await finished.Wait();
      co_return Cancelled();
    }
    co_return *std::move(result);
  }

 private:
  Loop& loop_;
  Semaphore threads_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BASE_ASYNC_BLOCKING_H_
