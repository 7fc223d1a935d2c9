#ifndef OPTGYM_SERVICE_DAEMON_EPISODE_ACTION_CHECKER_H_
#define OPTGYM_SERVICE_DAEMON_EPISODE_ACTION_CHECKER_H_

#include <string>
#include <vector>

#include "service/daemon/episode/episode.h"
#include "service/daemon/ops/limits/limits.h"

namespace optgym {

// Turns the actions that a client has sent into those that an episode can take, within the limits.
// It borrows `limits`, and never changes.
class ActionChecker {
 public:
  ActionChecker(const Limits& limits, std::vector<std::string> model_folders)
      : limits_(limits), model_folders_(std::move(model_folders)) {}

  Result<std::vector<Action>> Check(const Episode& episode,
                                    const std::vector<RequestedAction>& requested) const;

 private:
  const Limits& limits_;
  const std::vector<std::string> model_folders_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_EPISODE_ACTION_CHECKER_H_
