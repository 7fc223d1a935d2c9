#ifndef OPTGYM_SERVICE_LLVM_ATTRIBUTOR_QUICK_ATTRIBUTOR_H_
#define OPTGYM_SERVICE_LLVM_ATTRIBUTOR_QUICK_ATTRIBUTOR_H_

#include "llvm/IR/PassManager.h"

namespace optgym {

// The pass `attributor`, with the same result. LLVM answers two kinds of question by walking the
// function again each time, and this remembers the walks: see reachability.h and contexts.h.
struct QuickAttributor : llvm::PassInfoMixin<QuickAttributor> {
  // NOLINTBEGIN(readability-identifier-naming)
  static llvm::StringRef name() { return "AttributorPass"; }
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses);
  // NOLINTEND(readability-identifier-naming)
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_ATTRIBUTOR_QUICK_ATTRIBUTOR_H_
