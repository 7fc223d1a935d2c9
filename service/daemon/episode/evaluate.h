#ifndef OPTGYM_SERVICE_DAEMON_EPISODE_EVALUATE_H_
#define OPTGYM_SERVICE_DAEMON_EPISODE_EVALUATE_H_

#include <functional>
#include <vector>

#include "service/daemon/episode/action_checker.h"
#include "service/daemon/episode/episode.h"

namespace optgym {

// Takes the outcome of the candidate at an index. It may wait, to hold the work back.
using OutcomeSink = std::function<Task<Status>(int32_t, Result<Timestep>)>;

// Runs each candidate from `start`, on all cores, in an order that shares their prefixes.
Task<Status> Evaluate(Loop& loop, const ActionChecker& checker, Episode start,
                      const std::vector<std::vector<RequestedAction>>& candidates,
                      const OutcomeSink& sink, Cancellation& cancellation);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_EPISODE_EVALUATE_H_
