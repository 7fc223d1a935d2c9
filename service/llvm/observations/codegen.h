#ifndef OPTGYM_SERVICE_LLVM_OBSERVATIONS_CODEGEN_H_
#define OPTGYM_SERVICE_LLVM_OBSERVATIONS_CODEGEN_H_

#include <cstdint>
#include <string>

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CodeGen.h"
#include "llvm/Target/TargetMachine.h"
#include "service/env/error.h"

// Code generation rewrites the module, so all of this is for a throw-away fork.
namespace optgym {

// Headers count on `always_inline` at every level, so no library defines those functions. This
// gives the module its own copies of the ones that are still called. Emit does it.
void KeepAlwaysInlined(llvm::Module& module);

// Adds a code generator's passes, up to its printer. False if it can't.
using CodePasses = std::function<bool(llvm::legacy::PassManager&, llvm::raw_pwrite_stream&)>;

// Gives what they write.
Result<std::string> Emit(llvm::Module& module, llvm::TargetMachine& machine, const CodePasses& add);

// Generates code as `clang` does at `level`, after its optimiser.
Result<std::string> Emit(llvm::Module& module, const std::string& level,
                         llvm::CodeGenFileType type);

// The columns of llvm-size.
struct ObjectSizes {
  int64_t text = 0;  // Code, constants and unwind tables.
  int64_t data = 0;  // Initialised data.
};
Result<ObjectSizes> MeasureObject(const std::string& object);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_OBSERVATIONS_CODEGEN_H_
