#ifndef OPTGYM_SERVICE_LLVM_PASSES_IDLE_RULES_H_
#define OPTGYM_SERVICE_LLVM_PASSES_IDLE_RULES_H_

#include "llvm/IR/Module.h"
#include "service/llvm/passes/pipeline.h"

namespace optgym {

// Where a pipeline is certain to change nothing, by tests that cost far less than running it.

bool IsIdleOn(const Pipeline& pipeline, const llvm::Module& module);

// For one that is `per_function`.
bool IsIdleOn(const Pipeline& pipeline, const llvm::Function& function);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_PASSES_IDLE_RULES_H_
