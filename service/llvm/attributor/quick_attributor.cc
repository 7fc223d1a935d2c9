#include "service/llvm/attributor/quick_attributor.h"

#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Transforms/IPO/Attributor.h"
#include "service/llvm/attributor/contexts.h"
#include "service/llvm/attributor/reachability.h"

namespace optgym {
namespace {

struct Memory {
  Contexts contexts;
  Paths paths;
};

Memory* current = nullptr;  // While QuickAttributor runs.

// The attributor changes no code until it manifests its attributes, and this one comes first.
class EndOfDeduction final
    : public llvm::StateWrapper<llvm::BooleanState, llvm::AbstractAttribute> {
 public:
  static constexpr char ID = 0;  // NOLINT(readability-identifier-naming)

  explicit EndOfDeduction(llvm::LLVMContext& context)
      : StateWrapper(llvm::IRPosition::value(*llvm::ConstantInt::getTrue(context))) {
    indicateOptimisticFixpoint();
  }

  llvm::ChangeStatus manifest(llvm::Attributor& /*attributor*/) override {
    current->paths.code_is_fixed = false;
    current->contexts.Forget();
    return llvm::ChangeStatus::UNCHANGED;
  }
  llvm::ChangeStatus updateImpl(llvm::Attributor& /*attributor*/) override {
    return llvm::ChangeStatus::UNCHANGED;
  }
  const std::string getAsStr(llvm::Attributor* /*attributor*/) const override { return {}; }
  llvm::StringRef getName() const override { return "EndOfDeduction"; }
  const char* getIdAddr() const override { return &ID; }
  void trackStatistics() const override {}
};

// Such a function is looked at only once one of its calls proves live.
bool IsOnlyCalled(const llvm::Function& function) {
  return function.hasLocalLinkage() && llvm::all_of(function.uses(), [](const llvm::Use& use) {
           const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
           return call != nullptr && call->isCallee(&use);
         });
}

}  // namespace

llvm::PreservedAnalyses QuickAttributor::run(llvm::Module& module,
                                             llvm::ModuleAnalysisManager& analyses) {
  if (module.empty()) return llvm::PreservedAnalyses::all();
  llvm::AnalysisGetter getter(
      analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager());
  llvm::SetVector<llvm::Function*> functions(llvm::from_range, llvm::make_pointer_range(module));
  llvm::CallGraphUpdater updater;
  llvm::BumpPtrAllocator allocator;
  llvm::InformationCache information(module, getter, allocator, /*CGSCC=*/nullptr);
  Memory memory{Contexts(*information.getMustBeExecutedContextExplorer())};
  const llvm::SaveAndRestore running(current, &memory);

  llvm::Attributor attributor(functions, information, llvm::AttributorConfig(updater));
  attributor.registerAA(*new (allocator) EndOfDeduction(module.getContext()));
  for (llvm::Function* function : functions) {
    if (!IsOnlyCalled(*function)) attributor.identifyDefaultAbstractAttributes(*function);
  }
  return attributor.run() == llvm::ChangeStatus::CHANGED ? llvm::PreservedAnalyses::none()
                                                         : llvm::PreservedAnalyses::all();
}

// The linker's --wrap sends LLVM's calls here: see BUILD. A missed call of CREATE is only slower,
// but LLVM's ADVANCE can't read a remembered walk: tools/tune/files.txt keeps it from being
// inlined.
#define CREATE \
  "_ZN4llvm21AAIntraFnReachability17createForPositionERKNS_10IRPositionERNS_10AttributorE"
#define ADVANCE "_ZN4llvm22MustBeExecutedIterator7advanceEv"
using Create = llvm::AAIntraFnReachability&(const llvm::IRPosition&, llvm::Attributor&);
using Advance = const llvm::Instruction*(llvm::MustBeExecutedIterator&);
Create StockCreate asm("__real_" CREATE);
Create WrappedCreate asm("__wrap_" CREATE);
Advance StockAdvance asm("__real_" ADVANCE);
Advance WrappedAdvance asm("__wrap_" ADVANCE);

llvm::AAIntraFnReachability& WrappedCreate(const llvm::IRPosition& position,
                                           llvm::Attributor& attributor) {
  if (current == nullptr) return StockCreate(position, attributor);
  return NewReachability(position, attributor, current->paths);
}

const llvm::Instruction* WrappedAdvance(llvm::MustBeExecutedIterator& walk) {
  if (current == nullptr || !current->paths.code_is_fixed) return StockAdvance(walk);
  return current->contexts.Advance(walk, StockAdvance);
}

}  // namespace optgym

// In place of LLVM's own copies, one of which has a call that can't be wrapped.
template const llvm::AAIntraFnReachability* llvm::Attributor::getOrCreateAAFor(
    IRPosition, const AbstractAttribute*, DepClassTy, bool, bool);
