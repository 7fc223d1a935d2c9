#ifndef OPTGYM_SERVICE_DAEMON_MEASURE_CHECKED_RUN_H_
#define OPTGYM_SERVICE_DAEMON_MEASURE_CHECKED_RUN_H_

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "service/daemon/measure/executor.h"

// Runs in which a program must do what its unoptimised form does. These functions block.
namespace optgym {

struct Reference {
  int status = 0;
  std::string output;  // A digest of standard output.
  std::string files;   // See Run.
  double seconds = 0;
};

// UNSTABLE_OUTPUT, with the way out.
Error Unstable(const std::string& what);

// Runs it twice, since a program whose output varies can't be checked.
Result<Reference> RunReference(const Executor& executor, const Executable& unoptimised,
                               const Job& job, const std::stop_token& stop);

// Fails with WRONG_OUTPUT, PROGRAM_CRASHED or PROGRAM_TIMEOUT.
Result<Run> RunChecked(const Executor& executor, const Executable& program, Job job,
                       const Reference& reference, const std::stop_token& stop);

struct Rounds {
  int warmup;
  int timed;
};
// Wall seconds, round by round.
struct Timings {
  std::vector<double> own;
  std::vector<double> baseline;
};

// A program to be timed. A baseline has a reference of its own, since the same source may print
// something else at another level.
struct Contender {
  Executable program;
  Reference reference;
};

// Each round runs both programs in a random order, on a ReservedCore, and checks each.
Result<Timings> TimeChecked(const Executor& executor, const Contender& own,
                            const std::optional<Contender>& baseline, Job job, Rounds rounds,
                            const std::stop_token& stop);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_MEASURE_CHECKED_RUN_H_
