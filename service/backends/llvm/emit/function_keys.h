#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_FUNCTION_KEYS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_FUNCTION_KEYS_H_

#include <cstdint>
#include <optional>

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Module.h"

namespace optgym {

using FunctionKeys = llvm::DenseMap<const llvm::Function*, uint64_t>;

// For each function with a body, a hash of all the IR that the code generator can see from it: the
// function and the order of its use-lists, whether its address is taken, the globals that it refers
// to with their initialisers, and the module's flags. Other functions' bodies are left out.
// Nothing if the hasher can't see into the module.
std::optional<FunctionKeys> KeysOfFunctions(const llvm::Module& module);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_FUNCTION_KEYS_H_
