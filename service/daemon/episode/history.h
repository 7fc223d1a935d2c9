#ifndef OPTGYM_SERVICE_DAEMON_EPISODE_HISTORY_H_
#define OPTGYM_SERVICE_DAEMON_EPISODE_HISTORY_H_

#include <memory>
#include <utility>

#include "service/daemon/cache/transition.h"

namespace optgym {

// An episode's transitions, newest first, down to one that only holds the start. It is all that is
// needed to bring the episode back. It never changes, so forks of an episode share its ownership.
// Lives in the Loop.
class History {
 public:
  using Ptr = std::shared_ptr<const History>;

  // `earlier` is null for the start.
  History(Ptr earlier, std::shared_ptr<const Transition> last)
      : earlier_(std::move(earlier)), last_(std::move(last)) {}

  // Without recursion, which a long episode would take too deep.
  ~History() {
    while (earlier_.use_count() == 1) earlier_ = Ptr(earlier_->earlier_);
  }

  const History* earlier() const { return earlier_.get(); }
  const Transition& last() const { return *last_; }
  const State& state() const { return last_->state; }

 private:
  Ptr earlier_;
  std::shared_ptr<const Transition> last_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_EPISODE_HISTORY_H_
