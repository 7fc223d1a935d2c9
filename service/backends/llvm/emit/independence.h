#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_INDEPENDENCE_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_INDEPENDENCE_H_

#include <optional>
#include <string>

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace optgym {

// Why the code of one of the module's functions may depend on the bodies of others, or add to the
// object in ways that a Footprint does not have. Nothing if the object is a sum over functions.
// `outlines` says whether the pipeline has the machine outliner.
std::optional<std::string> WhyNoSum(const llvm::Module& module, const llvm::TargetMachine& machine,
                                    bool outlines);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_INDEPENDENCE_H_
