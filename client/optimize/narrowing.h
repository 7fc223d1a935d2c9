#ifndef OPTGYM_CLIENT_OPTIMIZE_NARROWING_H_
#define OPTGYM_CLIENT_OPTIMIZE_NARROWING_H_

#include <vector>

#include "client/optimize/replay.h"
#include "client/optimize/report.h"

namespace optgym::optimize {

// Gives `policy` without the choices under which the real build or its tests fail, and leaves the
// project built with that. Each is found by bisection, down to one file or function where it can be
// made for one, and is added to `dropped`. `blank` is the policy that changes nothing.
Result<Sequences> Narrow(Project& project, Sequences policy, const Sequences& blank,
                         std::vector<Dropped>& dropped);

}  // namespace optgym::optimize

#endif  // OPTGYM_CLIENT_OPTIMIZE_NARROWING_H_
