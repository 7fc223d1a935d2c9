#ifndef OPTGYM_SERVICE_DAEMON_MEASURE_SUBJECT_H_
#define OPTGYM_SERVICE_DAEMON_MEASURE_SUBJECT_H_

#include <optional>
#include <span>
#include <string>

#include "service/base/async/signal.h"
#include "service/daemon/cache/value.h"
#include "service/daemon/measure/checked_run.h"
#include "service/datasets/catalog/benchmark.h"
#include "service/env/spaces.h"
#include "service/sandbox/plan_runner.h"

namespace optgym {

// The state that a Measurer works on during one call, as its episode shows it. Lives in the Loop.
class Subject {
 public:
  // All of it outlives the call.
  struct Facts {
    const EnvSpec& spec;
    const Tools& tools;
    const Options& options;
    const Benchmark* benchmark;                      // Null if the environment takes none.
    std::span<const ObservationSpec* const> wanted;  // All that the call will ask for.
    Cancellation& cancellation;
  };

  explicit Subject(const Facts& given) : facts(given) {}

  virtual Task<Result<Value>> Get(const ObservationSpec& spec) = 0;
  // The same at the start of the episode that the user's options, with `changes`, would give.
  virtual Task<Result<Value>> AtStart(const ObservationSpec& spec, const Options& changes) = 0;
  // What the backend says of `spec` itself: for the source kPlan, the plan and not its result.
  virtual Task<Result<Value>> AskBackend(const ObservationSpec& spec) = 0;
  // Gives up any worker's seat. Call before waiting for anything else.
  virtual void Pause() = 0;

  const Facts facts;
  // The call's timed runs, once it has had them. Its observations of time all share them.
  std::optional<Result<Timings>> timings;

 protected:
  ~Subject() = default;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_MEASURE_SUBJECT_H_
