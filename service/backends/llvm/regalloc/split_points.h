#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_SPLIT_POINTS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_SPLIT_POINTS_H_

#include "service/backends/llvm/regalloc/region.h"

namespace optgym {

// A way to split a range.
struct SplitPoint {
  // Their numbers are released.
  enum class Kind : uint8_t {
    kBeforeUse,     // From a use on, and in all the blocks that its own dominates.
    kAroundUses,    // Uses in one block, between which some register is free.
    kAroundBlocks,  // Blocks, such as a loop's, in which some register is free.
  };

  Kind kind;
  int use = 0;      // The first in the region.
  double gain = 0;  // The estimated fall in weighted cost, against spilling. 0 for kBeforeUse.
  Region region;    // For kBeforeUse, only its `from`.
};

// The ways to split one range, as things stand. They are worked out when they are first needed. It
// borrows `ranges` and `range`, and is of no use once they have been edited.
class SplitPoints {
 public:
  SplitPoints(Ranges& ranges, Range& range) : ranges_(ranges), range_(range) {}

  bool Any();
  const std::vector<SplitPoint>& All();
  // The position of the greatest gain, if there is any point.
  size_t Best();
  double BestGain() { return All().empty() ? 0 : All()[Best()].gain; }

  const Extent& extent();
  void Apply(size_t position);

 private:
  bool Allowed();
  bool CanSplitBefore(const Use& use);

  Ranges& ranges_;
  Range& range_;
  std::optional<Extent> extent_;
  std::optional<std::vector<SplitPoint>> all_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_SPLIT_POINTS_H_
