// Coroutines that hand over to each other by tail calls, with destructors across the hand-overs.

#include <coroutine>
#include <cstdio>

namespace {

struct Task {
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct BackToCaller : std::suspend_always {
    static std::coroutine_handle<> await_suspend(Handle self) noexcept {
      return self.promise().caller;
    }
  };

  struct promise_type {
    Task get_return_object() { return {Handle::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    BackToCaller final_suspend() noexcept { return {}; }
    void return_value(int result) { value = result; }
    void unhandled_exception() { value = -1; }
    std::coroutine_handle<> caller = std::noop_coroutine();
    int value = 0;
  };

  ~Task() { handle.destroy(); }
  static bool await_ready() { return false; }
  Handle await_suspend(std::coroutine_handle<> caller) const {
    handle.promise().caller = caller;
    return handle;
  }
  int await_resume() const { return handle.promise().value; }

  Handle handle;
};

struct Tally {
  ~Tally() { ++*count; }
  int* count;
};

Task Digit(int n, int& ended) {
  const Tally tally{&ended};
  if (n == 77) throw n;
  co_return n % 10;
}

// Without tail calls, so many hand-overs would overflow the stack.
Task Sum(int count, int& ended) {
  const Tally tally{&ended};
  int total = 0;
  for (int i = 0; i < count; ++i) total += co_await Digit(i, ended);
  co_return total;
}

}  // namespace

int main(int argc, char** /*argv*/) {
  int ended = 0;
  const Task sum = Sum(300000 + argc, ended);
  sum.handle.resume();
  std::printf("%d %d\n", sum.await_resume(), ended);
}
