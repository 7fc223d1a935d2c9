#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_CODEGEN_MCA_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_CODEGEN_MCA_H_

#include <string>

#include "service/base/error.h"

namespace optgym {

// llvm-mca's cycles for kMcaIterations runs of each function of an x86-64 or AArch64 object, taken
// as straight-line code without its padding, on a Skylake or a Cortex-A72.
inline constexpr int kMcaIterations = 10;
Result<int64_t> McaCycles(const std::string& object);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_CODEGEN_MCA_H_
