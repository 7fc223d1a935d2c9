#ifndef OPTGYM_SERVICE_SESSION_LEASE_H_
#define OPTGYM_SERVICE_SESSION_LEASE_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "service/session/core.h"

namespace optgym {

// The use of one worker during one call. It finds the cheapest way to have a worker at the end of a
// trail: the owner's own, or a fork of the nearest one on the way, and then a replay.
class Lease {
 public:
  // The worker is kept for `owner` between calls. With kNobody, it ends with the lease.
  Lease(Core& core, const Problem& problem, uint64_t owner, Cancellation& cancellation);
  Lease(const Lease&) = delete;
  ~Lease();

  // A worker in the last state of `trail`, valid until the next call of any method.
  Task<Result<Worker*>> At(const Trail& trail);
  // Notes that the worker has gone on to `state`.
  void MovedTo(const State& state) { held_.state = problem_.Id(state); }
  // Ends a worker that is of no more use.
  void Drop() { held_ = {}; }
  // Puts the worker by, to free the seat during a wait.
  void Pause();

 private:
  using Path = std::vector<const Trail*>;  // Newest first.

  // Takes a worker somewhere on `trail`, and gives the transitions that it lacks.
  Task<Result<Path>> Choose(const Trail& trail, bool from_start);
  Task<Status> ForkStart();
  void LeaveSnapshot();

  Core& core_;
  const Problem& problem_;
  const bool lasting_;
  const uint64_t owner_;
  Cancellation& cancellation_;
  Semaphore::Permit seat_;
  WorkerPool::Placed held_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SESSION_LEASE_H_
