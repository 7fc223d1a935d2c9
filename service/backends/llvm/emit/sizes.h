#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_SIZES_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_SIZES_H_

#include <string>

#include "llvm/ADT/StringMap.h"
#include "service/backends/llvm/emit/emit.h"
#include "service/backends/llvm/emit/footprint.h"
#include "service/env/shared_table.h"

namespace optgym {

// The sizes of the object file that Emit would give.
struct Sizes {
  ObjectSizes total;
  llvm::StringMap<Footprint> functions;  // By their names in the IR.
  std::string method;                    // For people: what was compiled, and why.
};

// Finds them exactly, but compiles only the functions whose footprints are not in `known`, which
// may be null. The others stay out of the pipeline, and the assembler gets zeros in their place.
// Like Emit it wrecks the module, and follows the finishing passes.
Result<Sizes> MeasureSizes(llvm::Module& module, const CodeSettings& code, SharedTable* known);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_SIZES_H_
