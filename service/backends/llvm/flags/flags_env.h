#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_FLAGS_FLAGS_ENV_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_FLAGS_FLAGS_ENV_H_

#include "service/env/compilation_session.h"

namespace optgym {

// llvm-flags. See docs/settings.md.
Environment FlagsEnvironment();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_FLAGS_FLAGS_ENV_H_
