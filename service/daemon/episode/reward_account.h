#ifndef OPTGYM_SERVICE_DAEMON_EPISODE_REWARD_ACCOUNT_H_
#define OPTGYM_SERVICE_DAEMON_EPISODE_REWARD_ACCOUNT_H_

#include <optional>

#include "service/daemon/episode/observer.h"
#include "service/daemon/episode/timestep.h"

namespace optgym {

// One reward's bookkeeping in one episode: the cost at the start, and the cost when it was last
// paid. It is a value, so a call works on a copy, which replaces this only if the call succeeds.
class RewardAccount {
 public:
  // What the observer's state earns over the one that was last paid for. `ended` says whether the
  // call's actions have ended the episode.
  Task<Result<double>> Pay(Observer& observer, const WantedReward& reward, bool ended);

 private:
  struct Cost {
    uint64_t id;  // Shared by the states that have this cost.
    double value;
  };
  struct Books {
    Cost start;
    Cost last;
    double divisor;  // See Scale.
  };

  static Task<Result<Books>> Open(Observer& observer, const WantedReward& reward);

  std::optional<Books> books_;  // Filled in when they are first needed.
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_EPISODE_REWARD_ACCOUNT_H_
