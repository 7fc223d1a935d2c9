#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_IR_FREQUENCIES_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_IR_FREQUENCIES_H_

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace optgym {

// A function's loops and block frequencies. They are kept out of a pipeline's analysis manager,
// because some passes act on whatever they find cached there. They point into the function, and
// hold only until its control flow changes.
struct Frequencies {
  explicit Frequencies(llvm::Function& function)
      : dominators(function),
        loops(dominators),
        branches(function, loops, nullptr, &dominators),
        blocks(function, branches, loops) {}

  // Executions for each call of the function.
  double Of(const llvm::BasicBlock& block) const {
    return static_cast<double>(blocks.getBlockFreq(&block).getFrequency()) /
           static_cast<double>(blocks.getEntryFreq().getFrequency());
  }

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::BranchProbabilityInfo branches;
  llvm::BlockFrequencyInfo blocks;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_IR_FREQUENCIES_H_
