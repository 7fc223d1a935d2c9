#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_HINTS_RECIPES_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_HINTS_RECIPES_H_

#include <string>
#include <vector>

#include "service/base/chance.h"

namespace optgym {

// A random whole optimiser for size, with an action for each pass. They differ most in whether and
// when they inline: the later the inliner runs, the smaller callees look, and the more it copies.
std::vector<std::string> RandomRecipe(Chance& chance);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_HINTS_RECIPES_H_
