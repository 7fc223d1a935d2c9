#ifndef OPTGYM_SERVICE_SESSION_OPEN_H_
#define OPTGYM_SERVICE_SESSION_OPEN_H_

#include <memory>

#include "service/session/core.h"

namespace optgym {

// The problem for these three, compiling and parsing the benchmark unless that was done lately.
// `options` are complete. Without a benchmark that `env` needs, only the action list is filled in.
Task<Result<std::shared_ptr<const Problem>>> OpenProblem(Core& core, const Env& env,
                                                         Options options,
                                                         std::shared_ptr<const Benchmark> benchmark,
                                                         Cancellation& cancellation);

// A new worker at the start of `problem`. The caller holds a seat.
struct Template {
  std::unique_ptr<Worker> worker;
  Opened opened;
};
Task<Result<Template>> OpenTemplate(Core& core, const Problem& problem, Cancellation& cancellation);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SESSION_OPEN_H_
