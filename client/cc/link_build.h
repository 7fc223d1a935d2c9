#ifndef OPTGYM_CLIENT_CC_LINK_BUILD_H_
#define OPTGYM_CLIENT_CC_LINK_BUILD_H_

#include "client/cc/job.h"
#include "client/cc/policies.h"

namespace optgym {

// Does a job that links with lld. If it has bitcode among its inputs, the policies act on the
// module that lld makes of that. `level` is for those that name none. Gives the linker's exit
// status.
Result<int> LinkProgram(Policies& policies, const DriverJob& job, const std::string& level,
                        const fs::path& folder);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_LINK_BUILD_H_
