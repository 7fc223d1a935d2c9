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
// branches it meets. Each walk is a copy of one that the explorer keeps. So once one from a block's
// start has ended, the one kept has passed everything already, and meets only those branches.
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
  using List = std::vector<const llvm::Instruction*>;

  void RememberLatest();

  llvm::MustBeExecutedContextExplorer& explorer_;
  size_t last_size_ = 0;  // Of the walk that ended last.
  // The walk that began last, if it began at a block's start.
  Walk* latest_ = nullptr;
  const llvm::Instruction* latest_start_ = nullptr;
  List latest_branches_;

  List remembered_;  // Their starts.
  size_t set_bytes_ = 0;
  // By the start. Each ends with null, and stays for the walks that may be reading it.
  llvm::DenseMap<const llvm::Instruction*, List> branches_;
  size_t list_bytes_ = 0;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_ATTRIBUTOR_CONTEXTS_H_
