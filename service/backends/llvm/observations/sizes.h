#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_SIZES_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_SIZES_H_

#include <string_view>

#include "service/backends/llvm/observations/module_view.h"

namespace optgym {

// The observations of compiled sizes. Each runs the finishing passes and the code generator, and so
// wrecks the module.

Result<Observation> ObjectSize(ModuleView& view);
Result<Observation> ObjectTextSize(ModuleView& view);
// These give each function and each variable a section of its own.
Result<Observation> CodeSize(ModuleView& view);
Result<Observation> FunctionSizes(ModuleView& view);
Result<Observation> CodeSizeParts(ModuleView& view);
Result<Observation> CodeSizeMethod(ModuleView& view);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_SIZES_H_
