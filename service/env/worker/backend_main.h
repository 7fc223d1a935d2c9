#ifndef OPTGYM_SERVICE_ENV_WORKER_BACKEND_MAIN_H_
#define OPTGYM_SERVICE_ENV_WORKER_BACKEND_MAIN_H_

#include <vector>

#include "service/env/compilation_session.h"

namespace optgym {

// The whole of a backend program's main(): serves `environments` to the daemon that started it.
int BackendMain(const std::vector<Environment>& environments);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ENV_WORKER_BACKEND_MAIN_H_
