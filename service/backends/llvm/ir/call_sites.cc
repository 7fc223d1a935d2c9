#include "service/backends/llvm/ir/call_sites.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InstIterator.h"
#include "service/backends/llvm/ir/stock_passes.h"

namespace optgym {
namespace {

// Asks LLVM which calls are open. It borrows the module.
class OpenCalls {
 public:
  static Result<OpenCalls> For(llvm::Module& module) {
    OPTGYM_ASSIGN(auto passes, StockPasses::For(module));
    auto& analyses =
        passes->analyses().getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager();
    return OpenCalls(std::move(passes), analyses);
  }

  bool Has(llvm::CallBase& call) {
    llvm::Function& callee = *call.getCalledFunction();
    const auto library = [&](llvm::Function& function) -> const llvm::TargetLibraryInfo& {
      return analyses_->getResult<llvm::TargetLibraryAnalysis>(function);
    };
    if (&callee == call.getCaller() || call.getCaller()->isPresplitCoroutine() ||
        llvm::getAttributeBasedInliningDecision(
            call, &callee, analyses_->getResult<llvm::TargetIRAnalysis>(callee), library)) {
      return false;
    }
    const auto [viable, is_new] = viable_.try_emplace(&callee);
    if (is_new) viable->second = llvm::isInlineViable(callee).isSuccess();
    return viable->second;
  }

 private:
  OpenCalls(std::unique_ptr<StockPasses> passes, llvm::FunctionAnalysisManager& analyses)
      : passes_(std::move(passes)), analyses_(&analyses) {}

  std::unique_ptr<StockPasses> passes_;
  llvm::FunctionAnalysisManager* analyses_;
  llvm::DenseMap<const llvm::Function*, bool> viable_;
};

}  // namespace

const std::vector<std::string>& CallSiteLabels() {
  static const auto* const labels = new std::vector<std::string>{
      "caller", "callee", "calls", "open_calls", "callee_instructions", "callee_is_merged"};
  return *labels;
}

Result<Ints> ListCallSites(llvm::Module& module) {
  OPTGYM_ASSIGN(OpenCalls open, OpenCalls::For(module));
  llvm::DenseMap<const llvm::Function*, std::pair<int64_t, int64_t>> rows_and_sizes;
  for (const auto& [row, function] : llvm::enumerate(module))
    rows_and_sizes[&function] = {row, function.getInstructionCount()};
  Ints table{{0, static_cast<int32_t>(CallSiteLabels().size())}};
  for (llvm::Function& caller : module) {
    llvm::MapVector<const llvm::Function*, std::pair<int64_t, int64_t>> calls;
    for (llvm::Instruction& instruction : llvm::instructions(caller)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee == nullptr || callee->isDeclaration()) continue;
      ++calls[callee].first;
      calls[callee].second += open.Has(*call) ? 1 : 0;
    }
    for (const auto& [callee, counts] : calls) {
      const auto [row, size] = rows_and_sizes.at(callee);
      table.values.insert(table.values.end(),
                          {rows_and_sizes.at(&caller).first, row, counts.first, counts.second, size,
                           callee->isWeakForLinker() ? 1 : 0});
      ++table.shape[0];
    }
  }
  return table;
}

Status MarkCalls(llvm::Module& module, const std::vector<CallMark>& marks) {
  OPTGYM_ASSIGN(OpenCalls open, OpenCalls::For(module));
  for (const auto& [callee, callers, inlined] : marks) {
    for (llvm::User* user : callee->users()) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (call == nullptr || call->getCalledFunction() != callee) continue;
      if (!callers.empty() &&
          !std::binary_search(callers.begin(), callers.end(), call->getCaller()->getName()))
        continue;
      if (open.Has(*call))
        call->addFnAttr(inlined ? llvm::Attribute::AlwaysInline : llvm::Attribute::NoInline);
    }
  }
  return {};
}

}  // namespace optgym
