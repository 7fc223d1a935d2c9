#ifndef OPTGYM_SERVICE_DAEMON_MEASURE_MEASURER_H_
#define OPTGYM_SERVICE_DAEMON_MEASURE_MEASURER_H_

#include <chrono>

#include "service/base/async/blocking.h"
#include "service/daemon/cache/cache.h"
#include "service/daemon/measure/builder.h"
#include "service/daemon/measure/subject.h"

namespace optgym {

// Gets the observations that need another program to be run: a tool, by a backend's plan, or the
// compiled program itself. It remembers in the cache what each unoptimised program does. It borrows
// all that it is given. Lives in the Loop, and leaves the running to other threads.
class Measurer {
 public:
  // Timed runs take turns on one reserved core, by `timing`.
  Measurer(Loop& loop, Cache& cache, BlockingPool& threads, Semaphore& timing,
           const Builder& builder, const Executor& executor, std::chrono::milliseconds run_timeout)
      : loop_(loop),
        cache_(cache),
        threads_(threads),
        timing_(timing),
        builder_(builder),
        executor_(executor),
        run_timeout_(run_timeout) {}

  // For the source kPlan, and those after it.
  Task<Result<Observation>> Measure(Subject& subject, const ObservationSpec& spec);

 private:
  Task<Result<Observation>> Compute(Subject& subject, const ObservationSpec& spec);
  Task<Result<Observation>> FollowPlan(Subject& subject, const ObservationSpec& spec);
  Task<Result<Observation>> BuildTime(Subject& subject, const ObservationSpec& spec);
  Task<Result<Observation>> RunOnce(Subject& subject, const ObservationSpec& spec);
  Task<Result<Timings>> Time(Subject& subject, const ObservationSpec& spec);

  // What the unoptimised program does. With `rival`, it is the program from which the baseline with
  // those options is made.
  Task<Result<Reference>> FindReference(Subject& subject, Options rival = {});
  // Fails if the unoptimised program now does something else than the cache remembers.
  Task<Status> CheckReference(Subject& subject);
  // `bytes` is a value of the observation `object`, or its error.
  Task<Result<Executable>> Link(Subject& subject, const ObservationSpec& object,
                                Result<Value> bytes);
  // Runs `work` outside the loop, and holds no worker meanwhile.
  auto Blocking(Subject& subject, auto work);
  Result<Job> JobFor(const Subject& subject) const;

  Loop& loop_;
  Cache& cache_;
  BlockingPool& threads_;
  Semaphore& timing_;
  const Builder& builder_;
  const Executor& executor_;
  const std::chrono::milliseconds run_timeout_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_MEASURE_MEASURER_H_
