#ifndef OPTGYM_SERVICE_SESSION_LEASE_H_
#define OPTGYM_SERVICE_SESSION_LEASE_H_

#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "service/session/core.h"

namespace optgym {

// The use of one worker during one call. It finds the cheapest way to have a worker at the end of a
// trail: the owner's own, or a copy of the nearest snapshot on the way, and then a replay.
class Lease {
 public:
  // The worker is kept for `owner` between calls. With kNobody, it ends with the lease.
  Lease(Core& core, const Problem& problem, uint64_t owner, Cancellation& cancellation);
  Lease(const Lease&) = delete;
  ~Lease();

  // A worker in the last state of `trail`, valid until the next call of any method.
  Task<Result<Worker*>> At(const Trail& trail);
  // Notes that the worker has gone on to `state`, by new steps that a replay would need `micros`
  // for.
  void MovedTo(const State& state, int64_t micros);
  // Ends a worker that is of no more use.
  void Drop();
  // Puts the worker by, to free the seat during a wait.
  void Pause();

 private:
  using Path = std::vector<const Trail*>;  // Newest first.

  // Where a worker in `state` can come from: a fork of `worker`, or a load of `image`. For the
  // second, `worker` is any of the same origin that fits an image.
  struct Source {
    explicit operator bool() const { return worker != nullptr; }

    uint64_t state = 0;
    Worker* worker = nullptr;
    std::shared_ptr<const Image> image;
  };

  // Takes a worker somewhere on `trail`, and gives the transitions that it lacks.
  Task<Result<Path>> Choose(const Trail& trail, bool from_start);
  // `first` is an idle worker at the start, or null.
  Source FindSource(uint64_t state, Worker* first) const;
  Task<std::monostate> Copy(const Source& source);
  Task<Status> ForkStart();
  // Drops the newest of `path`, if a snapshot should be left before them.
  void Shorten(Path& path) const;
  bool CanLeaveSnapshot() const;
  Task<bool> LeaveImage();
  Task<std::monostate> LeaveSnapshot();

  Core& core_;
  const Problem& problem_;
  const bool lasting_;
  const uint64_t owner_;
  Cancellation& cancellation_;
  Semaphore::Permit seat_;
  WorkerPool::Placed held_;
  uint64_t loaded_ = 0;  // The key of the image that it was last made from.
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SESSION_LEASE_H_
