#ifndef OPTGYM_SERVICE_BASE_ASYNC_AWAIT_H_
#define OPTGYM_SERVICE_BASE_ASYNC_AWAIT_H_

#include <functional>
#include <future>

#include "service/base/async/loop.h"
#include "service/base/async/task.h"

namespace optgym {

template <typename T>
Detached Fulfil(const std::function<Task<T>()>& start, std::promise<T> promise) {
  promise.set_value(co_await start());
}

// Runs a coroutine in `loop`, from outside it, and blocks until that ends.
template <typename T>
T Await(Loop& loop, const std::function<Task<T>()>& start) {
  std::promise<T> promise;
  std::future<T> future = promise.get_future();
  loop.Enter([&] { Fulfil(start, std::move(promise)); });
  return future.get();
}

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BASE_ASYNC_AWAIT_H_
