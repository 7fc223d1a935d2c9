#ifndef OPTGYM_SERVICE_LLVM_PASSES_IDLE_RULES_H_
#define OPTGYM_SERVICE_LLVM_PASSES_IDLE_RULES_H_

#include "service/llvm/passes/pipeline.h"
#include "service/llvm/passes/traits.h"

namespace optgym {

// `pipeline` does nothing to code that has none of these traits. The rules come from reading the
// passes, so check them with each new LLVM: tests/test_idle_passes.py compares with stock `opt`.
Traits NeedsOf(const Pipeline& pipeline);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_PASSES_IDLE_RULES_H_
