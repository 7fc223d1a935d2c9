#ifndef OPTGYM_SERVICE_LLVM_ATTRIBUTOR_REACHABILITY_H_
#define OPTGYM_SERVICE_LLVM_ATTRIBUTOR_REACHABILITY_H_

#include "llvm/Transforms/IPO/Attributor.h"
#include "service/llvm/attributor/exclusions.h"

namespace optgym {

// Answers whether one instruction of a function can lead to another. It gives LLVM's answers, and
// asks for updates and depends on liveness exactly when LLVM's would, since that sets the order in
// which the attributor goes on. But questions from one block share one search of the function,
// for as long as `code_is_fixed` stays true.
llvm::AAIntraFnReachability& NewReachability(const llvm::IRPosition& position,
                                             llvm::Attributor& attributor, Exclusions& exclusions,
                                             const bool& code_is_fixed);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_ATTRIBUTOR_REACHABILITY_H_
