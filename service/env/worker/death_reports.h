#ifndef OPTGYM_SERVICE_ENV_WORKER_DEATH_REPORTS_H_
#define OPTGYM_SERVICE_ENV_WORKER_DEATH_REPORTS_H_

#include <cstdint>

#include "service/env/protocol.h"

// Runs in workers: enforces their limits, and tells the daemon why one dies of its own work.
namespace optgym {

// Catches crashes, exit(), failed allocations and overruns, here and in all forks.
void InstallDeathReports(const StartRequest& limits);

// Starts the time limit afresh for the action or observation at `position` of a request.
void BeginWork(uint32_t position);

// Stops the time limit, which a worker that is forked again and again would otherwise reach.
void EndWork();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ENV_WORKER_DEATH_REPORTS_H_
