#ifndef OPTGYM_SERVICE_LLVM_IR_LOAD_H_
#define OPTGYM_SERVICE_LLVM_IR_LOAD_H_

#include <memory>
#include <string>

#include "llvm/IR/Module.h"
#include "service/env/compilation_session.h"

namespace optgym {

// Parses, checks and links a program, and removes `optnone` unless it is for a build. The module is
// just as stock `opt --discard-value-names` has it after reading its WriteBitcode. `target` may be
// empty; it must agree with the program's own triple, if that has one. `strip` drops debug info,
// named metadata and the source's name.
Result<std::unique_ptr<llvm::Module>> LoadProgram(const Program& program, const std::string& target,
                                                  llvm::LLVMContext& context, bool strip = false);

// Reads what WriteBitcode wrote.
Result<std::unique_ptr<llvm::Module>> ReadBitcode(const std::string& bitcode,
                                                  llvm::LLVMContext& context);

// Keeps the order of use-lists, on which passes' results depend.
std::string WriteBitcode(const llvm::Module& module);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_IR_LOAD_H_
