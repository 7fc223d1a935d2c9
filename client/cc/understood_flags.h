#ifndef OPTGYM_CLIENT_CC_UNDERSTOOD_FLAGS_H_
#define OPTGYM_CLIENT_CC_UNDERSTOOD_FLAGS_H_

#include <string>
#include <vector>

#include "service/env/spaces.h"

namespace optgym {

// Those of `flags`, which are for `clang -cc1`, that might not reach the result if an environment
// took the place of `stage`. understood_flags.def lists all that do.
std::vector<std::string> NotUnderstood(const std::vector<std::string>& flags, Stage stage);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_UNDERSTOOD_FLAGS_H_
