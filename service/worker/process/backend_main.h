#ifndef OPTGYM_SERVICE_WORKER_PROCESS_BACKEND_MAIN_H_
#define OPTGYM_SERVICE_WORKER_PROCESS_BACKEND_MAIN_H_

#include <set>
#include <string>
#include <vector>

#include "service/env/compilation_session.h"

namespace optgym {

// The whole of a backend program's main(): serves `environments` to the daemon that started it.
// `in_heap` names those whose sessions, once open, keep all their state in static data or in memory
// from `new` and `malloc`. Their workers are used again, which is quicker than forking new ones.
// Such a session must let no system call write to that memory, and leave SIGSEGV alone.
int BackendMain(const std::vector<Environment>& environments,
                const std::set<std::string>& in_heap = {});

}  // namespace optgym

#endif  // OPTGYM_SERVICE_WORKER_PROCESS_BACKEND_MAIN_H_
