#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_FUNCTION_SETTINGS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_FUNCTION_SETTINGS_H_

#include <map>
#include <string>

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Pass.h"
#include "service/backends/llvm/ir/target.h"

namespace optgym {

// Gives each function its own settings while one pipeline generates a module's code.
//
// Most settings are read as a pass runs, so it changes them between functions. A few leave a pass
// out of the pipeline. If any function has its own value for one of those, the pass stays in, and
// this gate skips it where it is not wanted. It must outlive the pipeline. For one thread.
class FunctionSettings final : public llvm::OptPassGate {
 public:
  // Puts in force the settings under which the pipeline must be built.
  FunctionSettings(const CodeSettings& code, llvm::LLVMContext& context);
  FunctionSettings(const FunctionSettings&) = delete;
  ~FunctionSettings() override;

  // Whether any function differs from another.
  bool isEnabled() const override { return !own_.empty(); }
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef /*unit*/) const override {
    return !current_->skipped.contains(pass);
  }

  // A hash of all that the settings can do to that function.
  uint64_t HashFor(llvm::StringRef function) const { return Of(function).hash; }

  // A pass that changes to the settings of the function that it is run on.
  llvm::Pass* NewSwitch();

 private:
  struct Choice {
    Settings in_force;
    llvm::StringSet<> skipped;
    uint64_t hash = 0;
  };
  class Switch;

  const Choice& Of(llvm::StringRef function) const;

  llvm::LLVMContext& context_;
  llvm::OptPassGate& earlier_gate_;
  Settings of_pipeline_;
  Choice usual_;
  std::map<std::string, Choice, std::less<>> own_;
  const Choice* current_ = &usual_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_FUNCTION_SETTINGS_H_
