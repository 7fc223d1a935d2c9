#ifndef OPTGYM_SERVICE_SESSION_OBSERVER_H_
#define OPTGYM_SERVICE_SESSION_OBSERVER_H_

#include <memory>
#include <optional>

#include "service/session/execution.h"
#include "service/session/walk.h"

namespace optgym {

// Gets observations of any source for the state at which its Walk ends. It serves one call.
class Observer {
 public:
  // `wanted` are those that will be asked for, so that some can be taken together. See Lease for
  // `owner`.
  Observer(Core& core, std::shared_ptr<const Problem> problem, Trail::Ptr from, uint64_t owner,
           Walk::Specs wanted, Cancellation& cancellation)
      : core_(core),
        problem_(std::move(problem)),
        wanted_(wanted),
        cancellation_(cancellation),
        walk_(core, *problem_, std::move(from), owner, cancellation),
        execution_(core, *this, cancellation) {}

  Task<Result<Value>> Get(const ObservationSpec& spec);
  // At the start of the episode that the user's options, with `changes`, would give.
  Task<Result<Value>> AtStart(const ObservationSpec& spec, const Options& changes);

  Walk& walk() { return walk_; }
  const State& state() const { return walk_.trail()->state(); }
  const Problem& problem() const { return *problem_; }
  Walk::Specs wanted() const { return wanted_; }

 private:
  Core& core_;
  const std::shared_ptr<const Problem> problem_;
  const Walk::Specs wanted_;
  Cancellation& cancellation_;
  Walk walk_;
  Execution execution_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SESSION_OBSERVER_H_
