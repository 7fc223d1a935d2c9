#include "service/llvm/passes/pass_runner.h"

#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "service/env/compilation_session.h"
#include "service/llvm/ir/diagnostics.h"
#include "service/llvm/ir/target.h"

namespace optgym {
namespace {

template <typename Manager>
Result<Manager> Build(llvm::PassBuilder& builder, const std::string& text) {
  Manager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, text)) {
    return Error{Code::kInvalidArgument, "BAD_PIPELINE", llvm::toString(std::move(error))};
  }
  return passes;
}

class Runner final : public PassRunner {
 public:
  Runner(llvm::Module& module, std::unique_ptr<llvm::TargetMachine> machine,
         const llvm::PipelineTuningOptions& tuning)
      : module_(module),
        machine_(std::move(machine)),
        builder_(machine_.get(), tuning, std::nullopt, &callbacks_) {
    callbacks_.registerBeforeNonSkippedPassCallback(
        [](llvm::StringRef pass, const llvm::Any& /*unit*/) { SetActivity(pass); });
    builder_.registerModuleAnalyses(modules_);
    builder_.registerCGSCCAnalyses(sccs_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, sccs_, modules_);
    // Builds the subtargets and the library table now, rather than in every fork.
    for (llvm::Function& function : module) {
      if (function.isDeclaration()) continue;
      functions_.getResult<llvm::TargetIRAnalysis>(function);
      functions_.getResult<llvm::TargetLibraryAnalysis>(function);
      functions_.clear(function, "");
    }
  }

  Result<bool> Run(const Pipeline& pipeline) override {
    modules_.getResult<llvm::ProfileSummaryAnalysis>(module_);
    Result<bool> changed = pipeline.per_function ? RunOnFunctions(pipeline) : RunOnModule(pipeline);
    modules_.clear();
    sccs_.clear();
    functions_.clear();
    loops_.clear();
    if (std::string error = TakeError(module_.getContext()); !error.empty()) {
      return Error{Code::kInternal, "PASS_ERROR", std::move(error)};
    }
    return changed;
  }

  void RunDefault(const llvm::OptimizationLevel& level) {
    builder_.buildPerModuleDefaultPipeline(level).run(module_, modules_);
  }

 private:
  // What LLVM's adaptor does, but freeing each function's analyses while they are in cache.
  Result<bool> RunOnFunctions(const Pipeline& pipeline) {
    OPTGYM_ASSIGN(auto passes, Build<llvm::FunctionPassManager>(builder_, pipeline.text));
    bool any = false;
    for (llvm::Function& function : module_) {
      if (function.isDeclaration()) continue;
      any |= !passes.run(function, functions_).areAllPreserved();
      functions_.clear(function, "");
    }
    return any;
  }

  Result<bool> RunOnModule(const Pipeline& pipeline) {
    OPTGYM_ASSIGN(auto passes,
                  Build<llvm::ModulePassManager>(builder_, "module(" + pipeline.text + ")"));
    return !passes.run(module_, modules_).areAllPreserved();
  }

  llvm::Module& module_;
  std::unique_ptr<llvm::TargetMachine> machine_;
  llvm::PassInstrumentationCallbacks callbacks_;
  llvm::PassBuilder builder_;
  llvm::LoopAnalysisManager loops_;
  llvm::FunctionAnalysisManager functions_;
  llvm::CGSCCAnalysisManager sccs_;
  llvm::ModuleAnalysisManager modules_;
};

}  // namespace

Result<std::unique_ptr<PassRunner>> PassRunner::For(llvm::Module& module) {
  std::unique_ptr<llvm::TargetMachine> machine;  // Like `opt`, none for a module with no triple.
  if (!module.getTargetTriple().empty()) {
    OPTGYM_ASSIGN(machine, OptMachine(module.getTargetTriple()));
  }
  return {std::make_unique<Runner>(module, std::move(machine), llvm::PipelineTuningOptions())};
}

Status CheckPipeline(const Pipeline& pipeline) {
  llvm::PassBuilder builder;
  OPTGYM_TRY(Build<llvm::ModulePassManager>(builder, "module(" + pipeline.text + ")"));
  return {};
}

Status RunClangPipeline(llvm::Module& module, std::string_view level) {
  const bool speed = level == "O3";
  OPTGYM_ASSIGN(auto machine, ClangMachine(module, level));
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = speed;
  tuning.SLPVectorization = true;
  Runner(module, std::move(machine), tuning)
      .RunDefault(speed ? llvm::OptimizationLevel::O3 : llvm::OptimizationLevel::Oz);
  return {};
}

}  // namespace optgym
