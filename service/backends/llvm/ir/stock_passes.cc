#include "service/backends/llvm/ir/stock_passes.h"

#include "llvm/Passes/PassBuilder.h"
#include "service/backends/llvm/ir/diagnostics.h"
#include "service/backends/llvm/ir/target.h"
#include "service/env/compilation_session.h"

namespace optgym {
namespace {

// Owns the target machine and the analysis managers behind StockPasses.
class Managers final : public StockPasses {
 public:
  Managers(llvm::Module& module, std::unique_ptr<llvm::TargetMachine> machine)
      : module_(module), machine_(std::move(machine)), builder_(machine_.get()) {
    builder_.registerModuleAnalyses(modules_);
    builder_.registerCGSCCAnalyses(sccs_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, sccs_, modules_);
  }

  Status Run(const std::string& passes) override {
    llvm::ModulePassManager manager;
    llvm::cantFail(builder_.parsePassPipeline(manager, passes));
    manager.run(module_, modules_);
    std::string error = TakeError(module_.getContext());
    return error.empty() ? Status() : Error{Code::kInternal, "PASS_ERROR", std::move(error)};
  }

  llvm::ModuleAnalysisManager& analyses() override { return modules_; }

 private:
  llvm::Module& module_;
  std::unique_ptr<llvm::TargetMachine> machine_;
  llvm::PassBuilder builder_;
  llvm::LoopAnalysisManager loops_;
  llvm::FunctionAnalysisManager functions_;
  llvm::CGSCCAnalysisManager sccs_;
  llvm::ModuleAnalysisManager modules_;
};

}  // namespace

Result<std::unique_ptr<StockPasses>> StockPasses::For(llvm::Module& module) {
  OPTGYM_ASSIGN(auto machine, OptMachine(module));
  return {std::make_unique<Managers>(module, std::move(machine))};
}

Status RunOpeningPasses(llvm::Module& module) {
  SetActivity("the opening passes");
  OPTGYM_ASSIGN(const auto passes, StockPasses::For(module));
  return passes->Run("module(function(ee-instrument),coro-early)");
}

Status RunFinishingPasses(llvm::Module& module) {
  SetActivity("the finishing passes");
  OPTGYM_ASSIGN(const auto passes, StockPasses::For(module));
  return passes->Run("default<O0>");
}

}  // namespace optgym
