#ifndef OPTGYM_SERVICE_LLVM_OBSERVATIONS_REGISTRY_H_
#define OPTGYM_SERVICE_LLVM_OBSERVATIONS_REGISTRY_H_

#include <string_view>

#include "service/env/error.h"
#include "service/env/spaces.h"

// The observations, rewards and options of a module, for every LLVM environment.
namespace optgym {

class ModuleView;

// Adds them to `spec`.
void AddModuleSpaces(EnvSpec& spec);

// `name` is one of them, with the source kSession or kScratch.
Result<Observation> ObserveModule(std::string_view name, ModuleView& view);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_OBSERVATIONS_REGISTRY_H_
