#include "service/worker/pool.h"

#include <algorithm>

#include "service/env/hash.h"

namespace optgym {

// Half the workers may be busy, so that a burst of calls can't push out every snapshot.
WorkerPool::WorkerPool(Loop& loop, const Bounds& bounds)
    : bounds_(bounds),
      seat_count_(std::max<int64_t>(bounds.workers / 2, 1)),
      seats_(loop, seat_count_, std::clamp<int64_t>(seat_count_ / 2, 1, bounds.caller_seats)) {}

Task<Result<Semaphore::Permit>> WorkerPool::Seat(Cancellation& cancellation) {
  return seats_.Acquire(cancellation);
}

void WorkerPool::Put(Placed placed, uint64_t owner) {
  if (!placed.worker) return;
  const int64_t bytes = placed.worker->memory_bytes();
  const auto position = idle_.insert(idle_.end(), {std::move(placed), owner, bytes, Clock::now()});
  std::vector<Position>& here = by_state_[position->placed.state];
  // Find takes the last, and snapshots are the better to fork.
  here.insert(owner == kNobody ? here.end() : here.begin(), position);
  if (owner != kNobody) by_owner_[owner] = position;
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

uint64_t WorkerPool::SpareState(uint64_t origin) { return HashOf("spare", origin); }

void WorkerPool::Retire(std::unique_ptr<Worker> worker) {
  if (!worker || !worker->fits_image()) return;
  const uint64_t state = SpareState(worker->origin());
  const auto spares = by_state_.find(state);
  if (spares != by_state_.end() && std::ssize(spares->second) >= bounds_.workers / 4) return;
  Put({std::move(worker), state}, kNobody);
}

std::unique_ptr<Worker> WorkerPool::TakeSpare(uint64_t origin) {
  return HasSpare(origin) ? Remove(by_state_[SpareState(origin)].back()).worker : nullptr;
}

void WorkerPool::DropExpired() {
  const Clock::time_point oldest = Clock::now() - bounds_.idle_time;
  while (!idle_.empty() && idle_.front().used < oldest) Remove(idle_.begin());
}

// The newest stays whatever its size: somebody is about to use it.
void WorkerPool::Trim() {
  while (idle_.size() > 1 && (size() > bounds_.workers || idle_bytes_ > bounds_.idle_bytes)) {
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
