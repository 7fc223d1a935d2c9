#include "service/async/signal.h"

namespace optgym {

Error Cancelled() { return {Code::kCancelled, "CANCELLED", "the call was cancelled"}; }

void Cancellation::Cancel() {
  cancelled_ = true;
  while (!waiters_.empty()) waiters_.front()->Wake(false);
}

Waiter Signal::Wait(Cancellation& cancellation) { return {*this, &cancellation}; }
Waiter Signal::Wait() { return {*this, nullptr}; }

bool Signal::NotifyOne() {
  if (waiters_.empty()) return false;
  waiters_.front()->Wake(true);
  return true;
}

void Signal::NotifyAll() {
  while (NotifyOne()) {
  }
}

void Waiter::await_suspend(std::coroutine_handle<> coroutine) {
  coroutine_ = coroutine;
  in_signal_ = signal_.waiters_.insert(signal_.waiters_.end(), this);
  if (cancellation_ != nullptr) {
    in_cancellation_ = cancellation_->waiters_.insert(cancellation_->waiters_.end(), this);
  }
}

void Waiter::Wake(bool notified) {
  notified_ = notified;
  signal_.waiters_.erase(in_signal_);
  if (cancellation_ != nullptr) cancellation_->waiters_.erase(in_cancellation_);
  signal_.loop_.Resume(coroutine_);
}

// A freed permit goes straight to the earliest waiter, so that no newcomer can overtake it.
void Semaphore::Release::operator()(Semaphore* semaphore) const {
  if (!semaphore->freed_.NotifyOne()) ++semaphore->free_;
}

Task<Result<Semaphore::Permit>> Semaphore::Acquire(Cancellation& cancellation) {
  if (free_ > 0) {
    --free_;
  } else if (!co_await freed_.Wait(cancellation)) {
    co_return Cancelled();
  }
  co_return Permit(this);
}

}  // namespace optgym
