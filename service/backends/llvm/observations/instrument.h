#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_INSTRUMENT_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_INSTRUMENT_H_

#include <string>

#include "llvm/IR/Module.h"
#include "service/backends/llvm/ir/target.h"
#include "service/base/error.h"

// These rewrite the module, so they are for a throw-away fork.
namespace optgym {

// Makes the program add up the target's cost of each IR instruction that it executes, and write the
// sum to kCostFile as it exits.
Status AddCostCounter(llvm::Module& module, const CodeSettings& settings);

// `sanitizer` is "address" or "memory".
Status AddSanitizer(llvm::Module& module, const std::string& sanitizer);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_INSTRUMENT_H_
