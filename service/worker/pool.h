#ifndef OPTGYM_SERVICE_WORKER_POOL_H_
#define OPTGYM_SERVICE_WORKER_POOL_H_

#include <cstdint>
#include <list>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "service/worker/worker.h"

namespace optgym {

// The idle workers, by the state that each is in, and the seats that limit busy ones. A worker is
// only a cache, so the longest unused are dropped to keep within bounds. Lives in the Loop.
class WorkerPool {
 public:
  struct Bounds {
    int64_t workers;
    int64_t idle_bytes;
    Clock::duration idle_time;
    int64_t caller_seats;
  };
  struct Placed {
    std::unique_ptr<Worker> worker;
    uint64_t state = 0;
    int64_t unsaved_micros = 0;  // Of its steps since it was forked.
  };
  // The owner of a snapshot: a worker that stays where it is, for anyone to fork.
  static constexpr uint64_t kNobody = 0;

  WorkerPool(Loop& loop, const Bounds& bounds);

  // A seat must be held while a worker is out of the pool.
  Task<Result<Semaphore::Permit>> Seat(Cancellation& cancellation);

  uint64_t NewOwner() { return ++owners_made_; }
  // Another owner that goes with `owner`, for an episode that needs two workers.
  static uint64_t SecondOf(uint64_t owner) { return owner == kNobody ? kNobody : ~owner; }
  // Keeps a worker. An owner has at most one.
  void Put(Placed placed, uint64_t owner);
  // Gives `owner`'s worker back, if it is still there.
  Placed Take(uint64_t owner);
  // Any idle worker in `state`, to be forked before the pool is used again. Null if there is none.
  Worker* Find(uint64_t state);
  // Forks `source`, and makes room for the new process.
  std::unique_ptr<Worker> Fork(Worker& source);

  // Keeps a worker whose work is over as a spare, if it can load an Image. Otherwise ends it.
  void Retire(std::unique_ptr<Worker> worker);
  bool HasSpare(uint64_t origin) { return Find(SpareState(origin)) != nullptr; }
  // Null if there is none.
  std::unique_ptr<Worker> TakeSpare(uint64_t origin);

  void DropExpired();
  int64_t idle_bytes() const { return idle_bytes_; }
  int64_t size() const { return std::ssize(idle_) + seat_count_ - seats_.free(); }

 private:
  struct Idle {
    Placed placed;
    uint64_t owner;
    int64_t bytes;
    Clock::time_point used;
  };
  using Position = std::list<Idle>::iterator;

  // What spares are kept under.
  static uint64_t SpareState(uint64_t origin);
  Placed Remove(Position position);
  void Trim();

  const Bounds bounds_;
  const int64_t seat_count_;
  Semaphore seats_;
  std::list<Idle> idle_;  // The longest unused first.
  absl::flat_hash_map<uint64_t, std::vector<Position>> by_state_;
  absl::flat_hash_map<uint64_t, Position> by_owner_;
  int64_t idle_bytes_ = 0;
  uint64_t owners_made_ = 0;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_WORKER_POOL_H_
