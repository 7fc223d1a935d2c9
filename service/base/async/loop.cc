#include "service/base/async/loop.h"

#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <array>

#include "absl/time/time.h"

namespace optgym {

Loop::Loop()
    : epoll_(epoll_create1(EPOLL_CLOEXEC)),
      timer_fd_(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) {
  Enter([this] { Watch(timer_fd_, [this] { FireTimers(); }); });
  thread_ = std::thread([this] { Run(); });
}

Loop::~Loop() {
  Stop();
  close(timer_fd_);
  close(epoll_);
}

void Loop::Stop() {
  if (!thread_.joinable()) return;
  Enter([this] { After({}, [this] { stopping_ = true; }); });
  thread_.join();
}

void Loop::Enter(absl::FunctionRef<void()> body) {
  std::vector<absl::AnyInvocable<void()>> deferred;
  {
    const absl::MutexLock lock(mutex_);
    body();
    for (; !ready_.empty(); ready_.pop_front()) ready_.front().resume();
    deferred.swap(deferred_);
  }
  for (auto& work : deferred) work();
}

void Loop::Watch(int fd, std::function<void()> on_ready) {
  AssertEntered();
  watches_[fd] = std::move(on_ready);
  epoll_event event{EPOLLIN, {.fd = fd}};
  epoll_ctl(epoll_, EPOLL_CTL_ADD, fd, &event);
}

void Loop::WatchWriting(int fd, bool writing) {
  epoll_event event{writing ? EPOLLIN | EPOLLOUT : EPOLLIN, {.fd = fd}};
  epoll_ctl(epoll_, EPOLL_CTL_MOD, fd, &event);
}

void Loop::Unwatch(int fd) {
  AssertEntered();
  if (watches_.erase(fd) > 0) epoll_ctl(epoll_, EPOLL_CTL_DEL, fd, nullptr);
}

Loop::Timer Loop::After(Clock::duration delay, std::function<void()> on_time) {
  AssertEntered();
  const Timer timer(Clock::now() + delay, ++timers_made_);
  timers_.emplace(timer, std::move(on_time));
  if (timer.first < armed_) Arm(timer.first);
  return timer;
}

// Setting the timer also clears its readiness.
void Loop::Arm(Clock::time_point when) {
  AssertEntered();
  armed_ = when;
  const itimerspec setting{.it_value = absl::ToTimespec(absl::FromChrono(when.time_since_epoch()))};
  timerfd_settime(timer_fd_, TFD_TIMER_ABSTIME, &setting, nullptr);
}

void Loop::FireTimers() {
  AssertEntered();
  const Clock::time_point now = Clock::now();
  while (!timers_.empty() && timers_.begin()->first.first <= now) {
    timers_.extract(timers_.begin()).mapped()();
  }
  Arm(timers_.empty() ? Clock::time_point::max() : timers_.begin()->first.first);
}

void Loop::Run() {
  std::array<epoll_event, 128> events{};
  while (!stopping_) {
    const int count = epoll_wait(epoll_, events.data(), events.size(), -1);
    Enter([&] {
      AssertEntered();
      for (int i = 0; i < count; ++i) {
        const int fd = events[i].data.fd;  // A packed field, to which no reference can bind.
        const auto watch = watches_.find(fd);
        if (watch != watches_.end()) std::function(watch->second)();  // It may unwatch itself.
      }
    });
  }
}

}  // namespace optgym
