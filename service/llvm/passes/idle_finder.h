#ifndef OPTGYM_SERVICE_LLVM_PASSES_IDLE_FINDER_H_
#define OPTGYM_SERVICE_LLVM_PASSES_IDLE_FINDER_H_

#include <vector>

#include "service/env/state.h"
#include "service/llvm/ir/change_tracker.h"
#include "service/llvm/passes/pass_table.h"
#include "service/llvm/passes/traits.h"

namespace optgym {

// Finds where a pass is certain to do nothing, because the code lacks all that it acts on.
class IdleFinder {
 public:
  IdleFinder(const llvm::Module& module, const ChangeTracker& tracker,
             const std::vector<PassAction>& actions);

  // Call whenever the tracker has been updated. The rest holds until the module changes.
  void Update();

  bool IsIdle(Traits needs) const { return (needs & all_) == 0; }
  bool IsIdleOn(Traits needs, const llvm::Function& function) const;
  ActionSet IdleActions() const;

 private:
  struct Known {
    uint64_t look = 0;
    Traits traits = 0;
  };

  const llvm::Module& module_;
  const ChangeTracker& tracker_;
  std::vector<Traits> needs_;  // Of each action.
  llvm::DenseMap<const llvm::Function*, Known> functions_;
  uint64_t look_ = 0;
  uint64_t surroundings_ = 0;
  Traits outside_ = 0;
  Traits all_ = 0;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_PASSES_IDLE_FINDER_H_
