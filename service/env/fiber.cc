#include "service/env/fiber.h"

#include <sys/mman.h>

#include <cstdlib>

namespace optgym {
namespace {

constexpr size_t kStackBytes = 8 << 20;  // As much as clang asks for.
constexpr size_t kGuardBytes = 1 << 20;

Fiber* resumed = nullptr;

}  // namespace

Fiber::Fiber(std::function<void()> body)
    : body_(std::move(body)),
      stack_(mmap(nullptr, kGuardBytes + kStackBytes, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0)) {
  if (stack_ == MAP_FAILED) std::abort();
  mprotect(stack_, kGuardBytes, PROT_NONE);
  getcontext(&inside_);
  inside_.uc_stack = {.ss_sp = stack_, .ss_size = kGuardBytes + kStackBytes};
  inside_.uc_link = &outside_;
  makecontext(&inside_, Enter, 0);
}

Fiber::~Fiber() { munmap(stack_, kGuardBytes + kStackBytes); }

void Fiber::Enter() {
  Fiber& fiber = *resumed;
  fiber.body_();
  fiber.done_ = true;
}

void Fiber::Resume() {
  resumed = this;
  swapcontext(&outside_, &inside_);
}

void Fiber::Yield() { swapcontext(&inside_, &outside_); }

}  // namespace optgym
