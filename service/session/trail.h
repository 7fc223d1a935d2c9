#ifndef OPTGYM_SERVICE_SESSION_TRAIL_H_
#define OPTGYM_SERVICE_SESSION_TRAIL_H_

#include <cstdint>
#include <memory>
#include <string>

#include "service/env/state.h"

namespace optgym {

// An action that changed the state, and the state that it led to.
struct Transition {
  Action action;
  State state;
  std::string recipe;
  int64_t micros = 0;           // What replaying it costs.
  mutable bool shared = false;  // More than one episode has been here.
};

// An episode's transitions, newest first, down to one that only holds the start. It is all that is
// needed to bring the episode back. It never changes, so forks share it.
class Trail {
 public:
  using Ptr = std::shared_ptr<const Trail>;

  Trail(Ptr earlier, std::shared_ptr<const Transition> last)
      : earlier_(std::move(earlier)), last_(std::move(last)) {}
  // Without recursion, which a long episode would take too deep.
  ~Trail() {
    while (earlier_.use_count() == 1) earlier_ = Ptr(earlier_->earlier_);
  }

  const Trail* earlier() const { return earlier_.get(); }
  const Transition& last() const { return *last_; }
  const State& state() const { return last_->state; }

 private:
  Ptr earlier_;
  std::shared_ptr<const Transition> last_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SESSION_TRAIL_H_
