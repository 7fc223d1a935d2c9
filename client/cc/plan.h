#ifndef OPTGYM_CLIENT_CC_PLAN_H_
#define OPTGYM_CLIENT_CC_PLAN_H_

#include <string>
#include <vector>

#include "client/cc/job.h"

namespace optgym {

// What clang's driver would do for a command. It is a value, but `folder` must stay there while it
// is used. Its methods run the driver, and block.
struct Plan {
  // `command` starts with clang's path. `folder` is for scratch files.
  static Result<Plan> For(std::vector<std::string> command, const fs::path& folder);

  // The user's own words for the flags of `jobs[job]` that `env` does not understand. The driver
  // turns -ffast-math, say, into a dozen others.
  std::vector<std::string> NotUnderstood(size_t job, const EnvSpec& env) const;

  std::vector<std::string> command;
  fs::path folder;
  std::vector<DriverJob> jobs;  // None if the driver refuses the command.
  std::string warnings;         // The driver's.
};

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_PLAN_H_
