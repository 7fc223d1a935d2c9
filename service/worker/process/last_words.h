#ifndef OPTGYM_SERVICE_WORKER_PROCESS_LAST_WORDS_H_
#define OPTGYM_SERVICE_WORKER_PROCESS_LAST_WORDS_H_

#include <cstdint>

#include "service/worker/protocol.h"

// Runs in workers: enforces their limits, and tells the daemon why one dies of its own work.
namespace optgym {

// Catches crashes, exit(), failed allocations, overruns and writes to watched pages, here and in
// all forks.
void InstallLastWords(const StartRequest& limits);

// Starts the time limit afresh for the action or observation at `position` of a request.
void BeginWork(uint32_t position);

// Stops the time limit, which a worker that is forked again and again would otherwise reach.
void EndWork();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_WORKER_PROCESS_LAST_WORDS_H_
