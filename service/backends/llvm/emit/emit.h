#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_EMIT_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_EMIT_H_

#include <cstdint>
#include <string>

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CodeGen.h"
#include "llvm/Target/TargetMachine.h"
#include "service/backends/llvm/emit/function_settings.h"
#include "service/backends/llvm/ir/target.h"
#include "service/base/error.h"

namespace llvm {
class AsmPrinter;
class MachineFunction;
}  // namespace llvm

// Code generation rewrites the module, so all of this is for a throw-away fork.
namespace optgym {

// Adds a code generator's passes, up to its printer. False if it can't.
using CodePasses = std::function<bool(llvm::legacy::PassManager&, llvm::raw_pwrite_stream&)>;

// Gives what they write.
Result<std::string> Emit(llvm::Module& module, llvm::TargetMachine& machine, const CodePasses& add);

// Takes part in one run of the code generator. Each method is called once, in this order.
class EmitWatcher {
 public:
  // Before any pass has run, but after each has been set up for the whole module. It may take
  // functions out of the module until End. `outlines` says whether the pipeline has the outliner.
  virtual void Begin(llvm::AsmPrinter& printer, const FunctionSettings& settings,
                     bool outlines) = 0;
  // This one is called for each function.
  virtual void Printed(llvm::MachineFunction& function) = 0;
  // Before the variables are printed.
  virtual void End() = 0;

 protected:
  ~EmitWatcher() = default;
};

// Generates code as `clang` does after its optimiser. The finishing passes must have run.
Result<std::string> Emit(llvm::Module& module, const CodeSettings& settings,
                         llvm::CodeGenFileType type, EmitWatcher* watcher = nullptr);

// Runs the finishing passes, and gives the observation BuildNotes.
Result<std::string> FinishWithNotes(llvm::Module& module, const CodeSettings& settings);

// The columns of llvm-size.
struct ObjectSizes {
  int64_t text = 0;  // Code, constants and unwind tables.
  int64_t data = 0;  // Initialised data.
};
Result<ObjectSizes> MeasureObject(const std::string& object);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_EMIT_EMIT_H_
