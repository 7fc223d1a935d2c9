#include "service/daemon/ops/limits/memory_budget.h"

#include <malloc.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"

namespace optgym {
namespace {

constexpr auto kMeasuringPeriod = std::chrono::milliseconds(20);
constexpr auto kShortestPeriod = std::chrono::milliseconds(2);
constexpr int64_t kMostFilledInAMillisecond = 16 << 20;  // By one job, with huge pages.
constexpr auto kBetweenLooksAtOthers = std::chrono::milliseconds(200);
constexpr int kLooksBetweenTrims = 50;
constexpr int kMostKeptByAnArena = 1 << 20;
constexpr int kPeriodsBetweenTries = 5;
constexpr auto kPatienceWhenFull = std::chrono::seconds(5);

}  // namespace

MemoryBudget::MemoryBudget(Loop& loop, const Limits& limits)
    : loop_(loop), limits_(limits), ticked_(loop), room_for_one_(loop) {}

MemoryBudget::~MemoryBudget() { stop_.Notify(); }

void MemoryBudget::Start(std::function<void(bool)> shrink) {
  // Left to itself, malloc raises these as large messages pass, and then keeps up to 64 MB at the
  // end of each thread's arena, where malloc_trim does not reach.
  mallopt(M_MMAP_THRESHOLD, kMostKeptByAnArena);
  mallopt(M_TRIM_THRESHOLD, kMostKeptByAnArena);
  shrink_ = std::move(shrink);
  thread_ = std::jthread([this] { Watch(); });
  OnTick();
}

int64_t MemoryBudget::RoomForIdle() const {
  return std::min<int64_t>(Percent(70) - (used() - idle_bytes_), most_idle_);
}

// malloc keeps what large requests have freed, in each thread's arena, unless it is asked.
void MemoryBudget::MeasureOwn(bool trim) {
  int64_t bytes = AnonymousBytes(getpid());
  if (trim || bytes > least_own_ + Percent(5)) {
    malloc_trim(0);
    least_own_ = bytes = AnonymousBytes(getpid());
  }
  least_own_ = std::min(least_own_, bytes);
  own_bytes_ = bytes;
}

std::chrono::milliseconds MemoryBudget::TimeToFill() const {
  const int64_t filling = std::min(jobs_.count(), cores_);
  if (filling == 0) return kMeasuringPeriod;
  const std::chrono::milliseconds time((Percent(94) - used()) / filling /
                                       kMostFilledInAMillisecond);
  return std::clamp(time, kShortestPeriod, kMeasuringPeriod);
}

void MemoryBudget::Watch() {
  int64_t looks = 0;
  for (Clock::time_point next_look;
       !stop_.WaitForNotificationWithTimeout(absl::FromChrono(TimeToFill()));) {
    largest_job_ = jobs_.Measure();
    while (used() > Percent(88) && jobs_.CrowdOneOut(Percent(1))) {
    }
    if (used() > Percent(94)) jobs_.KillLargest(Percent(5));
    bool trim = false;
    if (Clock::now() >= next_look) {
      next_look = Clock::now() + kBetweenLooksAtOthers;
      most_idle_ = idle_bytes_ + FreeBytes() - Percent(10);
      // Much may have been freed meanwhile.
      trim = own_bytes_ > Percent(25) || ++looks % kLooksBetweenTrims == 0;
    }
    MeasureOwn(trim);
  }
}

void MemoryBudget::OnTick() {
  shrink_(std::exchange(out_of_processes_, false));
  ticked_.NotifyAll();
  if (used() < Percent(50) || largest_job_ < Percent(5)) room_for_one_.NotifyOne();
  loop_.After(kMeasuringPeriod, [this] { OnTick(); });
}

Task<Status> MemoryBudget::WaitToStart(Cancellation& cancellation) {
  while (crowded()) {
    if (!co_await Tick(cancellation)) co_return Cancelled();
  }
  co_return Status();
}

Task<Status> MemoryBudget::WaitToRetry(const Error& shortage, Cancellation& cancellation) {
  if (shortage.reason == kCrowdedOut)
    co_return co_await room_for_one_.Wait(cancellation) ? Status() : Status(Cancelled());
  out_of_processes_ = true;
  for (int period = 0; period < kPeriodsBetweenTries; ++period) {
    if (!co_await Tick(cancellation)) co_return Cancelled();
  }
  co_return Status();
}

Task<Status> MemoryBudget::Admit(Work work, Cancellation& cancellation) {
  for (const Clock::time_point last = Clock::now() + kPatienceWhenFull; Full(work);) {
    if (Clock::now() > last) {
      co_return Error{
          Code::kResourceExhausted, "LIMIT",
          absl::StrCat("the daemon itself holds ", own_bytes_ >> 20, " of its ", limits_.memory_mb,
                       " MB (--memory-mb); close sessions, or read their results")};
    }
    if (!co_await Tick(cancellation)) co_return Cancelled();
  }
  co_return Status();
}

}  // namespace optgym
