#include "service/daemon/workers/pool.h"

#include <algorithm>

#include "service/base/check.h"

namespace optgym {

// Half the workers may be busy, so that a burst of calls can't push out every snapshot.
WorkerPool::WorkerPool(Loop& loop, const Limits& limits)
    : loop_(loop),
      limits_(limits),
      seat_count_(std::max<int64_t>(limits.max_workers / 2, 1)),
      seats_(loop, seat_count_, std::clamp<int64_t>(seat_count_ / 2, 1, limits.caller_workers)) {}

Task<Result<Semaphore::Permit>> WorkerPool::Seat(Cancellation& cancellation) {
  return seats_.Acquire(cancellation);
}

void WorkerPool::Put(Placed placed, uint64_t owner) {
  loop_.AssertEntered();
  if (!placed.worker) return;
  const int64_t bytes = placed.worker->memory_bytes();
  const auto position = idle_.insert(idle_.end(), {std::move(placed), owner, bytes, Clock::now()});
  std::vector<Position>& here = by_state_[position->placed.state];
  // Find takes the last, and snapshots are the better to fork.
  here.insert(owner == kNobody ? here.end() : here.begin(), position);
  OPTGYM_CHECK(owner == kNobody || by_owner_.emplace(owner, position).second);
  idle_bytes_ += bytes;
  Trim();
}

WorkerPool::Placed WorkerPool::Take(uint64_t owner) {
  const auto found = by_owner_.find(owner);
  if (found == by_owner_.end()) return {};
  Placed placed = Remove(found->second);
  return placed.worker->dead() ? Placed() : std::move(placed);
}

std::unique_ptr<Worker> WorkerPool::Fork(Worker& source) {
  std::unique_ptr<Worker> child = source.Fork();
  ++stats_.forked;
  Trim();
  return child;
}

Worker* WorkerPool::Find(uint64_t state) {
  for (auto here = by_state_.find(state); here != by_state_.end(); here = by_state_.find(state)) {
    const auto position = here->second.back();
    if (position->placed.worker->dead()) {
      Remove(position);
      continue;
    }
    position->used = Clock::now();
    idle_.splice(idle_.end(), idle_, position);
    return position->placed.worker.get();
  }
  return nullptr;
}

WorkerPool::Placed WorkerPool::TakeSurplus(uint64_t state, int64_t micros) {
  if (Find(state) == nullptr) return {};
  const std::vector<Position>& here = by_state_[state];
  const Position last = here.back();
  if (last->owner != kNobody) return {};
  const bool twin = here.size() > 1 && here[here.size() - 2]->owner == kNobody;
  const int64_t unsaved = last->placed.unsaved_micros;
  if (!twin && (unsaved == 0 || unsaved >= micros)) return {};
  Placed placed = Remove(last);
  if (twin) placed.unsaved_micros = 0;
  return placed;
}

void WorkerPool::DropExpired() {
  const Clock::time_point oldest = Clock::now() - std::chrono::seconds(limits_.worker_idle_seconds);
  while (!idle_.empty() && idle_.front().used < oldest) Remove(idle_.begin());
}

// The newest stays whatever its size: somebody is about to use it.
void WorkerPool::Trim() {
  while (idle_.size() > 1 &&
         (size() > limits_.max_workers || idle_bytes_ > limits_.idle_workers_mb << 20)) {
    Remove(idle_.begin());
  }
}

WorkerPool::Placed WorkerPool::Remove(Position position) {
  const auto here = by_state_.find(position->placed.state);
  std::erase(here->second, position);
  if (here->second.empty()) by_state_.erase(here);
  by_owner_.erase(position->owner);
  idle_bytes_ -= position->bytes;
  Placed placed = std::move(position->placed);
  idle_.erase(position);
  return placed;
}

}  // namespace optgym
