#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_SCOPE_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_SCOPE_H_

#include <string>
#include <vector>

#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"
#include "service/backends/llvm/ir/call_sites.h"
#include "service/backends/llvm/ir/target.h"
#include "service/backends/llvm/passes/pipeline.h"

namespace optgym {

// An action's `functions` and `settings`, checked against a module.
struct Scope {
  // `pipeline` is the action's, and may be empty.
  static Result<Scope> Of(const Action& action, const Pipeline& pipeline, llvm::Module& module,
                          bool experimental);

  // Gives `code` the settings that are the code generator's.
  void ApplyTo(CodeSettings& code) const;

  // Marks calls, and gives functions their frame pointers.
  Status Mark(llvm::Module& module) const;

  std::vector<std::string> functions;  // Sorted. Empty for all.
  Settings of_optimiser;               // These two may have kDefaultSetting.
  Settings of_code;
  std::vector<CallMark> marks;
  bool frame_pointers = false;  // Whether its functions are to get one.
};

// While one lives, passes skip all functions but the chosen ones, because the others have the
// attribute `optnone`. Stock `opt` can do the same: see StockCommands. It borrows the module.
class OnlyThese {
 public:
  // With no `chosen`, it does nothing.
  OnlyThese(llvm::Module& module, const std::vector<std::string>& chosen);
  OnlyThese(const OnlyThese&) = delete;
  ~OnlyThese();

 private:
  std::vector<llvm::WeakVH> marked_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_SCOPE_H_
