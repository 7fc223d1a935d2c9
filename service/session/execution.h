#ifndef OPTGYM_SERVICE_SESSION_EXECUTION_H_
#define OPTGYM_SERVICE_SESSION_EXECUTION_H_

#include <optional>
#include <string>

#include "service/runner/checked_run.h"
#include "service/session/core.h"

namespace optgym {

class Observer;

// The observations that come from linking and running a state. It serves one call, in which they
// share one set of timed runs.
class Execution {
 public:
  Execution(Core& core, Observer& observer, Cancellation& cancellation)
      : core_(core), observer_(observer), cancellation_(cancellation) {}

  Task<Result<Value>> Get(const ObservationSpec& spec);

 private:
  Task<Result<Observation>> Compute(const ObservationSpec& spec);
  Task<Result<Observation>> BuildTime(const ObservationSpec& spec);
  Task<Result<Observation>> RunOnce(const ObservationSpec& spec);
  Task<Result<Timings>> Time(const ObservationSpec& spec);
  // The unoptimised program, and what it does. With `rival`, it is that from which the baseline
  // with those options is made.
  Task<Result<Value>> UnoptimisedObject(Options rival);
  Task<Result<Reference>> FindReference(Options rival = {});
  // `object` is an observation's value, or its error.
  Task<Result<Executable>> Link(Result<Value> object, std::string sanitizer = "");
  Task<Result<Value>> Observe(const std::string& name);
  // Runs `work` outside the loop, and holds no worker meanwhile.
  auto Blocking(auto work);
  Result<Job> MakeJob() const;

  Core& core_;
  Observer& observer_;
  Cancellation& cancellation_;
  std::optional<Result<Timings>> timings_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SESSION_EXECUTION_H_
