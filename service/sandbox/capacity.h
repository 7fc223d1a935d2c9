#ifndef OPTGYM_SERVICE_SANDBOX_CAPACITY_H_
#define OPTGYM_SERVICE_SANDBOX_CAPACITY_H_

#include <cstdint>

namespace optgym {

// What this process may use of the machine, by its affinity and its cgroups (version 1 or 2).

int64_t Cores();
int64_t MemoryMb();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SANDBOX_CAPACITY_H_
