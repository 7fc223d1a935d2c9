#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_REGALLOC_ENV_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_REGALLOC_ENV_H_

#include "service/env/compilation_session.h"

namespace optgym {

// `llvm-regalloc`: code generation, in which the agent colours, splits and spills live ranges.
Environment RegallocEnvironment();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_REGALLOC_ENV_H_
