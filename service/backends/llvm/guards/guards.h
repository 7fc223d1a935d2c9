#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_GUARDS_GUARDS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_GUARDS_GUARDS_H_

#include <optional>
#include <string>
#include <string_view>

#include "llvm/IR/Module.h"

namespace optgym {

// Why a pass must not run on a module, as a clause that follows "because". Nothing if it may.
using Objection = std::optional<std::string>;

// A guard looks for the shapes that its pass is known to get wrong. It changes nothing, and its
// answer depends on the module alone.
using Guard = Objection (*)(const llvm::Module&);

// `pass` may have parameters. Null if it has no guard.
Guard GuardOf(std::string_view pass);

// Most guards are asked just before their pass. That of a function pass is asked before the whole
// pipeline that it stands in, so it also objects to what other passes could turn into its shape.
bool IsAskedFirst(std::string_view pass);

Objection ObjectToMerging(const llvm::Module& module);
Objection ObjectToOutlining(const llvm::Module& module);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_GUARDS_GUARDS_H_
