#include "service/base/async/signal.h"

#include <algorithm>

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

Semaphore::Line& Semaphore::LineOf(Caller caller) {
  const auto found = std::ranges::find(lines_, caller, &Line::caller);
  return found != lines_.end() ? *found : lines_.emplace_front(loop_, caller);
}

// A freed permit goes straight to a waiter, so that no newcomer can overtake it.
void Semaphore::Release::operator()(Semaphore* semaphore) const {
  --semaphore->LineOf(caller).held;
  std::list<Line>& lines = semaphore->lines_;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (!semaphore->MayTake(*line) || !line->waiting.NotifyOne()) continue;
    ++line->held;
    lines.splice(lines.end(), lines, line);
    return;
  }
  ++semaphore->free_;
}

Task<Result<Semaphore::Permit>> Semaphore::Acquire(Cancellation& cancellation) {
  Line& line = LineOf(cancellation.caller());
  if (free_ > 0 && MayTake(line)) {
    --free_;
    ++line.held;
  } else if (!co_await line.waiting.Wait(cancellation)) {
    co_return Cancelled();
  }
  co_return Permit(this, {line.caller});
}

}  // namespace optgym
