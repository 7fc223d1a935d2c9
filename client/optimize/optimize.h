#ifndef OPTGYM_CLIENT_OPTIMIZE_OPTIMIZE_H_
#define OPTGYM_CLIENT_OPTIMIZE_OPTIMIZE_H_

#include "client/connection/daemon_group.h"
#include "client/optimize/report.h"
#include "client/optimize/request.h"

namespace optgym::optimize {

// Does all of `optgym optimize`, and says on standard error how far it is. It ends with the policy
// saved, and the project built with it.
Result<Report> Optimize(const Request& request, DaemonGroup& daemons);

}  // namespace optgym::optimize

#endif  // OPTGYM_CLIENT_OPTIMIZE_OPTIMIZE_H_
