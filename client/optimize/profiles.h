#ifndef OPTGYM_CLIENT_OPTIMIZE_PROFILES_H_
#define OPTGYM_CLIENT_OPTIMIZE_PROFILES_H_

#include <string>
#include <vector>

#include "client/optimize/aim.h"

namespace optgym::optimize {

// What runs of --bench on instrumented binaries tell.

// Makes a profile for clang's -fprofile-use among the project's profiles, and gives its name. Empty
// if `policy` can't be built with counters, or its run leaves none.
Result<std::string> MakeProfile(Workbench& bench, const Sequences& policy);

// The functions that run most, as they are after link-time inlining, the hottest first. `policy`
// must have LTO.
Result<std::vector<std::string>> FindHotFunctions(Workbench& bench, const Sequences& policy);

}  // namespace optgym::optimize

#endif  // OPTGYM_CLIENT_OPTIMIZE_PROFILES_H_
