#ifndef OPTGYM_SERVICE_LLVM_ATTRIBUTOR_CONTEXTS_H_
#define OPTGYM_SERVICE_LLVM_ATTRIBUTOR_CONTEXTS_H_

#include <vector>

#include "llvm/ADT/DenseMap.h"
#include "llvm/Analysis/MustExecute.h"

namespace optgym {

// An instruction's context is all that must run whenever it does. For each pointer, the attributor
// walks the context of both sides of every branch in the pointer's own context.
//
// It asks only two things of a walk: whether it has passed some instruction, and which conditional
// branches it meets. Each walk is a copy of one that the explorer keeps. So after the first from a
// block's start, the one kept has passed everything already, and meets only those branches.
class Contexts {
 public:
  using Walk = llvm::MustBeExecutedIterator;
  using Step = const llvm::Instruction*(Walk&);

  explicit Contexts(llvm::MustBeExecutedContextExplorer& explorer) : explorer_(explorer) {}

  // In place of `step`, which is LLVM's.
  const llvm::Instruction* Advance(Walk& walk, Step& step);

  // Leaves the explorer as LLVM would have it.
  void Forget();

 private:
  void Remember(const llvm::Instruction& start, Step& step);

  llvm::MustBeExecutedContextExplorer& explorer_;
  // By the start. Each list ends with null.
  llvm::DenseMap<const llvm::Instruction*, std::vector<const llvm::Instruction*>> branches_;
  size_t bytes_ = 0;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_ATTRIBUTOR_CONTEXTS_H_
