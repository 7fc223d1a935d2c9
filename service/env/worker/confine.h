#ifndef OPTGYM_SERVICE_ENV_WORKER_CONFINE_H_
#define OPTGYM_SERVICE_ENV_WORKER_CONFINE_H_

#include <string>
#include <vector>

namespace optgym {

// Runs in workers: keeps one that its input has taken over from doing harm. Both hold for all
// forks, and can't be undone.

// Allows only the system calls that a compiler needs: no new socket or program, no way to write or
// change a file, and no signal but SIGABRT. False if the kernel refuses.
bool RestrictSystemCalls();

// Allows reading only `paths`, the system's libraries and its description of the CPU, and from
// Linux 6.12 signals only to its own forks. It needs Landlock, and does nothing without.
void RestrictReading(const std::vector<std::string>& paths);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ENV_WORKER_CONFINE_H_
