#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_IR_CALL_SITES_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_IR_CALL_SITES_H_

#include <string>
#include <vector>

#include "llvm/IR/Module.h"
#include "service/base/error.h"
#include "service/env/observation.h"

namespace optgym {

const std::vector<std::string>& CallSiteLabels();

// The observation CallSites. A call is *open* if the inliner would decide it by its cost.
Result<Ints> ListCallSites(llvm::Module& module);

struct CallMark {
  llvm::Function* callee;
  std::vector<std::string> callers;  // Sorted. Empty for all.
  bool inlined;
};

// Gives open calls the attribute `alwaysinline` or `noinline`. A mark goes along when its caller is
// inlined in turn.
Status MarkCalls(llvm::Module& module, const std::vector<CallMark>& marks);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_IR_CALL_SITES_H_
