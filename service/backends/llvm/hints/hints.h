#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_HINTS_HINTS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_HINTS_HINTS_H_

#include "service/env/search_hints.h"

namespace optgym {

// Environment::hints, for each of LLVM's environments.
void AddLlvmHints(const EnvSpec& spec, const RewardSpec& reward, SearchHints& hints);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_HINTS_HINTS_H_
