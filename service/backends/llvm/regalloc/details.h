#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_DETAILS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_DETAILS_H_

#include <array>

#include "service/backends/llvm/regalloc/view.h"

namespace optgym {

// The columns of ChoiceDetails. Add only at the end.
inline constexpr std::array kDetailLabels = {"spill_cost", "fixed_copies", "other_copies",
                                             "harm",       "followers",    "denied"};

// What a pick or a register would mean for copies, and for the ranges that still wait.
Floats ChoiceDetails(const View& view);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_DETAILS_H_
