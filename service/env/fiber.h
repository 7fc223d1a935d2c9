#ifndef OPTGYM_SERVICE_ENV_FIBER_H_
#define OPTGYM_SERVICE_ENV_FIBER_H_

#include <ucontext.h>

#include <functional>

namespace optgym {

// A function with a stack of its own, which can be left in the middle of a compiler's callback and
// resumed later. Unlike a thread, it survives fork(). It owns the stack and the function. For one
// thread.
class Fiber {
 public:
  explicit Fiber(std::function<void()> body);
  Fiber(const Fiber&) = delete;
  // Does not unwind a body that is unfinished.
  ~Fiber();

  // Runs the body until it yields or ends.
  void Resume();
  // From the body: returns from Resume.
  void Yield();
  bool done() const { return done_; }

 private:
  static void Enter();

  std::function<void()> body_;
  void* stack_;
  ucontext_t inside_{};
  ucontext_t outside_{};
  bool done_ = false;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ENV_FIBER_H_
