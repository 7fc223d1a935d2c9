#ifndef OPTGYM_SERVICE_LLVM_OBSERVATIONS_DERIVED_H_
#define OPTGYM_SERVICE_LLVM_OBSERVATIONS_DERIVED_H_

#include "service/env/spaces.h"

// What the daemon works out from a module's observations: baselines, rewards, and all that needs
// the program linked or run.
namespace optgym {

// The internal option that starts an episode after the stock pipeline of the level that it names.
inline constexpr const char* kBaselineOption = "baseline";

// The internal observations that they rest on.
inline constexpr const char* kIsForHost = "IsForHost";
inline constexpr const char* kCodegenSeconds = "CodegenSeconds";
inline constexpr const char* kCheckingObject = "CheckingObject";
inline constexpr const char* kCountingObject = "CountingObject";

// Adds them to `spec`, with their options.
void AddDerivedSpaces(EnvSpec& spec);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_OBSERVATIONS_DERIVED_H_
