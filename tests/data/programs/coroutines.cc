// Generators that nest, hold values across suspensions, throw, and are destroyed half-way.

#include <coroutine>
#include <cstdio>
#include <initializer_list>

namespace {

struct Generator {
  struct promise_type {
    Generator get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) {
      value = next;
      return {};
    }
    void return_void() {}
    void unhandled_exception() { value = -1; }
    int value = 0;
  };

  ~Generator() { handle.destroy(); }
  bool Next() const {
    handle.resume();
    return !handle.done();
  }
  int value() const { return handle.promise().value; }

  std::coroutine_handle<promise_type> handle;
};

struct Loud {
  ~Loud() { std::printf("[%d]", number); }
  int number;
};

Generator Fibonacci(int limit) {
  const Loud loud{limit};
  for (int a = 1, b = 1; a < limit; b += a, a = b - a) co_yield a;
  if (limit % 2 == 1) throw limit;
}

Generator Sums(int limit) {
  int total = 0;
  const Generator inner = Fibonacci(limit);
  while (inner.Next()) co_yield total += inner.value();
  co_yield inner.value();
}

}  // namespace

int main(int argc, char** /*argv*/) {
  for (const int limit : {100 + argc, 50}) {
    const Generator sums = Sums(limit);
    while (sums.Next()) std::printf("%d ", sums.value());
  }
  const Generator early = Sums(1000);
  std::printf("%d\n", early.Next() && early.Next() ? early.value() : 0);
}
