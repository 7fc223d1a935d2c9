#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_DIGESTS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_DIGESTS_H_

#include "llvm/IR/Module.h"
#include "service/env/observation.h"

namespace optgym {

// The observation FunctionDigests: a rough hash of what each function does, and 0 for a
// declaration. It leaves out attributes, debug info and strings, since those differ
// between builds of the same source.
Ints FunctionDigests(const llvm::Module& module);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_DIGESTS_H_
