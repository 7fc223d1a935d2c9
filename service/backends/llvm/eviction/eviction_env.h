#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_EVICTION_EVICTION_ENV_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_EVICTION_EVICTION_ENV_H_

#include "service/env/compilation_session.h"

namespace optgym {

// `llvm-eviction`: greedy allocates, and the agent chooses what it evicts.
Environment EvictionEnvironment();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_EVICTION_EVICTION_ENV_H_
