#ifndef OPTGYM_SERVICE_LLVM_OBSERVATIONS_REGISTRY_H_
#define OPTGYM_SERVICE_LLVM_OBSERVATIONS_REGISTRY_H_

#include <string_view>

#include "service/env/error.h"
#include "service/env/spaces.h"

// The observations and rewards of a module, for every LLVM environment.
namespace optgym {

class ModuleView;

// The internal option that starts an episode after the stock pipeline of the level that it names.
inline constexpr std::string_view kBaselineOption = "baseline";

// Adds them to `spec`.
void AddModuleSpaces(EnvSpec& spec);

// `name` is one of them, with the source kSession or kScratch.
Result<Observation> ObserveModule(std::string_view name, ModuleView& view);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_OBSERVATIONS_REGISTRY_H_
