#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_IR_LOAD_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_IR_LOAD_H_

#include <memory>
#include <string>

#include "llvm/IR/Module.h"
#include "service/backends/llvm/ir/target.h"
#include "service/env/compilation_session.h"

namespace optgym {

// The internal option that starts an episode after the stock pipeline of the level that it names,
// with no decision left to take.
inline constexpr const char* kBaselineOption = "baseline";

struct LoadedProgram {
  // Just as stock `opt --discard-value-names` has it after reading its WriteBitcode.
  std::unique_ptr<llvm::Module> module;
  CodeSettings code;
};

// Whether the passes that must come first have been run. See RunOpeningPasses.
enum class Opening : uint8_t { kLeft, kRun };

// Parses, checks and links a program. It honours these options, if they are there:
// - `target` must agree with the program's own triple, if that has one;
// - `level` is that of code generation;
// - `settings` are put in force, unless this is a baseline;
// - `strip` drops debug info, named metadata and the source's name.
// IR loses `optnone`, which -O0 puts on every function. Source keeps it, as it does in a build, and
// goes through KeepInlineDefinitions, unless the option `experimental` is true.
Result<LoadedProgram> LoadProgram(const Program& program, const Options& options,
                                  llvm::LLVMContext& context, Opening opening = Opening::kLeft);

// Reads what WriteBitcode wrote.
Result<std::unique_ptr<llvm::Module>> ReadBitcode(const std::string& bitcode,
                                                  llvm::LLVMContext& context);

// Keeps the order of use-lists, on which passes' results depend.
std::string WriteBitcode(const llvm::Module& module);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_IR_LOAD_H_
