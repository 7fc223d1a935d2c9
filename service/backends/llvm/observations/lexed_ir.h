#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_LEXED_IR_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_LEXED_IR_H_

#include <string>

#include "llvm/IR/LLVMContext.h"

namespace optgym {

// CompilerGym's LexedIr of IR text: a JSON object of the arrays token_id, token_kind,
// token_category and token_value.
std::string LexToJson(const std::string& text, llvm::LLVMContext& context);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_LEXED_IR_H_
