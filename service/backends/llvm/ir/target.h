#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_IR_TARGET_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_IR_TARGET_H_

#include <map>
#include <memory>
#include <string>

#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Triple.h"
#include "service/backends/llvm/clang/commands.h"
#include "service/backends/llvm/clang/link_plans.h"
#include "service/backends/llvm/settings/settings.h"
#include "service/base/error.h"
#include "service/env/compilation_session.h"

namespace optgym {

// Registers the targets that are linked in. Call once, first.
void InitializeTargets();

// Whether programs for `triple`, which may be empty, run on this machine.
inline bool IsForHost(const llvm::Triple& triple) {
  return triple.empty() || (triple.isX86_64() && triple.isOSLinux());
}

// The machine that stock `opt` uses: generic, so that each function's attributes name the CPU.
Result<std::unique_ptr<llvm::TargetMachine>> OptMachine(const llvm::Triple& triple);

// The same for a module. Like `opt`, it gives null for one with no triple.
Result<std::unique_ptr<llvm::TargetMachine>> OptMachine(const llvm::Module& module);

// How a program's code is generated and linked, where its IR does not say.
struct CodeSettings {
  std::string level;  // As in "Oz".
  CodegenFlags flags;
  bool position_independent = true;
  LinkSettings link;
  Settings settings;  // Those of LLVM's that hold while the code is generated.
  // Changes to them for single functions, by the function's name.
  std::map<std::string, Settings, std::less<>> function_settings;
};

// The machine that stock `clang` uses, with its object layout.
Result<std::unique_ptr<llvm::TargetMachine>> ClangMachine(const llvm::Module& module,
                                                          const CodeSettings& settings);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_IR_TARGET_H_
