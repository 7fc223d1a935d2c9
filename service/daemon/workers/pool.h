#ifndef OPTGYM_SERVICE_DAEMON_WORKERS_POOL_H_
#define OPTGYM_SERVICE_DAEMON_WORKERS_POOL_H_

#include <cstdint>
#include <list>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "service/daemon/workers/backend.h"
#include "service/daemon/workers/retries.h"
#include "service/daemon/workers/worker.h"

namespace optgym {

// Owns the idle workers, by the state that each is in, and the *seats* that limit how many are
// busy. A worker is only a cache of a state, so the longest unused are ended to keep within the
// limits. It borrows `limits`, and the Backends of its workers must outlive it. Lives in the Loop.
class WorkerPool {
 public:
  // A worker, and the Problem::Id of its state.
  struct Placed {
    std::unique_ptr<Worker> worker;
    uint64_t state = 0;
    int64_t unsaved_micros = 0;  // Of its steps since the last snapshot that it came by.
  };
  // An *owner* is a session, or a call, for which a worker is kept. This one owns the *snapshots*:
  // workers that stay where they are, for anyone to fork.
  static constexpr uint64_t kNobody = 0;

  WorkerPool(Loop& loop, const Limits& limits);

  // A seat must be held while a worker is out of the pool.
  Task<Result<Semaphore::Permit>> Seat(Cancellation& cancellation);

  uint64_t NewOwner() { return ++owners_made_; }
  // Another owner that goes with `owner`, for an episode that needs two workers.
  static uint64_t SecondOf(uint64_t owner) { return owner == kNobody ? kNobody : ~owner; }
  // Keeps a worker, unless that is null. `owner` must have none yet.
  void Put(Placed placed, uint64_t owner);
  // Gives `owner`'s worker back, if it is still there.
  Placed Take(uint64_t owner);
  // Any idle worker in `state`, to be forked before the pool is used again. Null if there is none.
  Worker* Find(uint64_t state);
  // A snapshot in `state` that can be used up, if there is one: another stays behind, or making it
  // again would take under `micros`. Otherwise its worker is null.
  Placed TakeSurplus(uint64_t state, int64_t micros);
  // Forks `source`, and makes room for the new process.
  std::unique_ptr<Worker> Fork(Worker& source);

  // Sends `request` to a new worker of `backend`, and to others while Retries allows. Gives the
  // answer and the worker that gave it. The caller holds a seat. `work` is for messages.
  template <typename Answer>
  Task<Result<std::pair<Answer, std::unique_ptr<Worker>>>> AskNewWorker(
      Backend& backend, const Request& request, const std::string& work,
      Cancellation& cancellation) {
    for (Retries retries = NewRetries(cancellation.caller());;) {
      std::unique_ptr<Worker> worker = backend.NewWorker();
      ++stats_.forked;
      Reply reply = co_await worker->Call(request, cancellation);
      if (auto* answer = std::get_if<Answer>(&reply)) {
        co_return std::pair(std::move(*answer), std::move(worker));
      }
      OPTGYM_CO_TRY(retries.After(reply, work));
    }
  }

  Retries NewRetries(Caller caller) { return {limits_, stats_, caller}; }
  void DropExpired();

  const WorkerStats& stats() const { return stats_; }
  int64_t idle_bytes() const { return idle_bytes_; }
  // How many workers there are, idle or busy.
  int64_t size() const { return std::ssize(idle_) + seat_count_ - seats_.free(); }

 private:
  struct Idle {
    Placed placed;
    uint64_t owner;
    int64_t bytes;
    Clock::time_point used;
  };
  using Position = std::list<Idle>::iterator;

  Placed Remove(Position position);
  void Trim();

  Loop& loop_;
  const Limits& limits_;
  const int64_t seat_count_;
  Semaphore seats_;
  std::list<Idle> idle_;  // The longest unused first.
  absl::flat_hash_map<uint64_t, std::vector<Position>> by_state_;
  absl::flat_hash_map<uint64_t, Position> by_owner_;
  int64_t idle_bytes_ = 0;
  uint64_t owners_made_ = 0;
  WorkerStats stats_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_WORKERS_POOL_H_
