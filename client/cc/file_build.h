#ifndef OPTGYM_CLIENT_CC_FILE_BUILD_H_
#define OPTGYM_CLIENT_CC_FILE_BUILD_H_

#include "client/cc/plan.h"
#include "client/cc/policies.h"

namespace optgym {

// The deciders that take part in a job that compiles. It warns of each that is kept out.
Result<std::vector<Decider*>> DecidersFor(Policies& policies, const Plan& plan, size_t index);

// Does that job, with the deciders' choices. Gives clang's exit status. If LLVM has anything to say
// after the front end, clang does the job too, since only that can name the lines of the source.
Result<int> CompileFile(Policies& policies, const std::vector<Decider*>& deciders,
                        const DriverJob& job, const fs::path& folder);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_FILE_BUILD_H_
