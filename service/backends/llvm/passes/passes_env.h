#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_PASSES_ENV_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_PASSES_ENV_H_

#include "service/env/compilation_session.h"

namespace optgym {

// llvm-passes: each action runs a pass, or a pipeline, on the whole module.
Environment PassesEnvironment();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_PASSES_ENV_H_
