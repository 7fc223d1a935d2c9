#ifndef OPTGYM_SERVICE_LLVM_ATTRIBUTOR_REACHABILITY_H_
#define OPTGYM_SERVICE_LLVM_ATTRIBUTOR_REACHABILITY_H_

#include "llvm/Transforms/IPO/Attributor.h"
#include "service/llvm/attributor/exclusions.h"
#include "service/llvm/attributor/flood.h"

namespace optgym {

// What the functions of one run of the attributor share.
struct Paths {
  Exclusions exclusions;
  Floods floods;
  bool code_is_fixed = true;
};

// Answers whether one instruction of a function can lead to another. It gives LLVM's answers, and
// asks for updates and depends on liveness exactly when LLVM's would, since that sets the order in
// which the attributor goes on. But questions from one block share one search of the function,
// for as long as `code_is_fixed` stays true.
llvm::AAIntraFnReachability& NewReachability(const llvm::IRPosition& position,
                                             llvm::Attributor& attributor, Paths& paths);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_ATTRIBUTOR_REACHABILITY_H_
