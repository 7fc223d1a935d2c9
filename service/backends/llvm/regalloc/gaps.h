#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_GAPS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_GAPS_H_

#include "service/backends/llvm/regalloc/split_points.h"

namespace optgym {

// The splits that would put a part of `range` where a register is still free, for less than
// spilling that part costs: the best for each register across blocks, and for each block within it.
std::vector<SplitPoint> FindGaps(const Ranges& ranges, const Range& range, const Extent& extent);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_GAPS_H_
