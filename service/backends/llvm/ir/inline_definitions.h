#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_IR_INLINE_DEFINITIONS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_IR_INLINE_DEFINITIONS_H_

#include <string>

#include "llvm/IR/Module.h"
#include "service/base/error.h"

namespace optgym {

// A C function that is only `inline` has a body for inlining, and no code: that is for another file
// to provide. Many projects have no such file, and link only because the compiler inlines each
// call. Other choices would give a smaller object that does not link.
//
// So each such function that the stock pipeline of `level` leaves no use of becomes `linkonce_odr`,
// as it would be in C++. It then has code, which counts, for as long as it is used.
Status KeepInlineDefinitions(llvm::Module& module, const std::string& level);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_IR_INLINE_DEFINITIONS_H_
