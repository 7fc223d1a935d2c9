#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_REGION_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_REGION_H_

#include "service/backends/llvm/regalloc/ranges.h"

namespace optgym {

// The part of a function in which a split range gets a register of its own: whole blocks, and at
// most one stretch of another.
struct Region {
  bool StartsInside(const llvm::MachineBasicBlock* block) const { return blocks.contains(block); }
  bool EndsInside(const llvm::MachineBasicBlock* block) const {
    return StartsInside(block) || (from != nullptr && to == nullptr && block == from->getParent());
  }

  llvm::SmallPtrSet<const llvm::MachineBasicBlock*, 8> blocks;
  llvm::MachineInstr* from = nullptr;
  llvm::MachineInstr* to = nullptr;  // Null for the end of its block. Never a terminator.
};

// Where a range is live, and used. It points into the function, and holds only until that is
// edited.
struct Extent {
  Extent(const Ranges& ranges, const Range& range);

  // Whether any split keeps the function correct.
  bool splittable = true;
  // Blocks that control enters from the middle of another, with the range live: landing pads, and
  // the targets of `asm goto`. No copy can go on such an edge.
  std::vector<const llvm::MachineBasicBlock*> side_entries;
  std::vector<llvm::MachineBasicBlock*> blocks;  // In the function's order.
  std::vector<Use> uses;
};

bool CanSplitAround(const Region& region, const Extent& extent, const Machine& machine);

// Gives the range one new register inside the region and another outside, with copies between them.
void SplitAround(const Region& region, const Extent& extent, Ranges& ranges, Range& range);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_REGION_H_
