#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_INLINING_INLINING_ENV_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_INLINING_INLINING_ENV_H_

#include "service/env/compilation_session.h"

namespace optgym {

// `llvm-inlining`: a default pipeline, paused at each call site where there is a choice.
Environment InliningEnvironment();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_INLINING_INLINING_ENV_H_
