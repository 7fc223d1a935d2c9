#ifndef OPTGYM_SERVICE_BASE_ASYNC_TASK_H_
#define OPTGYM_SERVICE_BASE_ASYNC_TASK_H_

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

#include "service/base/error.h"

namespace optgym {

// A coroutine that starts when it is awaited, and gives a T. Its reference arguments must outlive
// it, as they do in `co_await F(...)`. It owns the coroutine's frame, so it must not be destroyed
// while that is waiting. It runs on whichever thread resumes it.
template <typename T>
class [[nodiscard]] Task {
 public:
  struct promise_type {
    struct Return : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().caller;
      }
    };

    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    Return final_suspend() noexcept { return {}; }
    void return_value(T value) { result.emplace(std::move(value)); }
    void unhandled_exception() { std::terminate(); }

    std::coroutine_handle<> caller;
    std::optional<T> result;
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  ~Task() {
    if (handle_) handle_.destroy();
  }

  bool await_ready() const { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) {
    handle_.promise().caller = caller;
    return handle_;
  }
  T await_resume() { return *std::move(handle_.promise().result); }

 private:
  using Handle = std::coroutine_handle<promise_type>;
  explicit Task(Handle handle) : handle_(handle) {}
  Handle handle_;
};

// A coroutine that starts at once, and that nobody awaits. It frees its own frame when it ends, and
// all that it refers to must last until then.
struct Detached {
  struct promise_type {
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

}  // namespace optgym

// OPTGYM_TRY and OPTGYM_ASSIGN, for coroutines.
#define OPTGYM_CO_TRY(result) OPTGYM_TRY_(co_return, result)
#define OPTGYM_CO_ASSIGN(target, result) \
  OPTGYM_ASSIGN_(co_return, OPTGYM_JOIN(result_, __LINE__), target, result)

#endif  // OPTGYM_SERVICE_BASE_ASYNC_TASK_H_
