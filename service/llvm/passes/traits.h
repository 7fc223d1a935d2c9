#ifndef OPTGYM_SERVICE_LLVM_PASSES_TRAITS_H_
#define OPTGYM_SERVICE_LLVM_PASSES_TRAITS_H_

#include <cstdint>

#include "llvm/IR/Module.h"

namespace optgym {

// A set of the things that code may have, without which some pass does nothing. Each is set
// whenever the code has it, and may be set when it doesn't.
using Traits = uint32_t;

namespace trait {

enum : Traits {  // NOLINT(*-use-enum-class): they are bits.
  kAnything = 1 << 0,
  // Of a function.
  kLoop = 1 << 1,
  kAlloca = 1 << 2,
  kSwitch = 1 << 3,
  kInvoke = 1 << 4,
  kAtomic = 1 << 5,
  kRemainder = 1 << 6,
  kFromFloat = 1 << 7,  // A comparison, or a conversion to an integer.
  kFloatCall = 1 << 8,  // A call whose first argument is a float.
  kIndirectCall = 1 << 9,
  kBooleanPhi = 1 << 10,
  kProfile = 1 << 11,
  kLoopHint = 1 << 12,  // One that asks for a loop to be distributed.
  kDebugInfo = 1 << 13,
  kHooks = 1 << 14,  // It asks for calls at its entry or exit.
  kCollector = 1 << 15,
  // Of a module.
  kCoroutine = 1 << 16,
  kGuard = 1 << 17,
  kAssume = 1 << 18,
  kExpect = 1 << 19,
  kMatrix = 1 << 20,
  kConstantQuery = 1 << 21,
  kTypeTest = 1 << 22,
  kAlias = 1 << 23,
  kAvailableExternally = 1 << 24,
  kUnnamedGlobal = 1 << 25,
  kCrossDsoCfi = 1 << 26,
};

}  // namespace trait

// Of a definition.
Traits TraitsOf(const llvm::Function& function);
// Without those of its functions.
Traits TraitsOf(const llvm::Module& module);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_PASSES_TRAITS_H_
