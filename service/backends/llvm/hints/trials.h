#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_HINTS_TRIALS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_HINTS_TRIALS_H_

#include <string>

#include "service/env/search_hints.h"

namespace optgym {

// Adds what the strategy `joint` tries for a size in bytes, or else for a count of IR instructions.
// `target` is the option's value.
void AddSettingTrials(bool for_bytes, const std::string& target, SearchHints& hints);
SearchHints::Actions FunctionActions();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_HINTS_TRIALS_H_
