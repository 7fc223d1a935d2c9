#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_IR_STOCK_PASSES_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_IR_STOCK_PASSES_H_

#include <memory>
#include <string>

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"
#include "service/base/error.h"

namespace optgym {

// Runs pipeline text on one module in the plainest way, with all that stock `opt` sets up. It
// borrows the module.
class StockPasses {
 public:
  static Result<std::unique_ptr<StockPasses>> For(llvm::Module& module);
  virtual ~StockPasses() = default;

  virtual Status Run(const std::string& passes) = 0;
  virtual llvm::ModuleAnalysisManager& analyses() = 0;
};

// Some passes give a program its meaning, so clang runs them even at -O0.
//
// The *opening* passes must come before all others. They add the calls that
// -finstrument-functions asks for, and keep a coroutine's promise from being optimised away.
Status RunOpeningPasses(llvm::Module& module);
// The *finishing* passes must come before code generation. They are the whole -O0 pipeline:
// instrumentation, `always-inline` and the lowering of coroutines.
Status RunFinishingPasses(llvm::Module& module);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_IR_STOCK_PASSES_H_
