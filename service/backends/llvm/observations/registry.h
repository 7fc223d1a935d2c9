#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_REGISTRY_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_REGISTRY_H_

#include <string_view>

#include "service/base/error.h"
#include "service/env/spaces.h"

// The observations of a module, for every LLVM environment.
namespace optgym {

class ModuleView;

// Adds them to `spec`. Each has the source kSession, or else kScratch and is of the compiled code.
void AddModuleObservations(EnvSpec& spec);

bool IsOfCompiledCode(std::string_view name);
Result<Observation> ObserveModule(std::string_view name, ModuleView& view);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_REGISTRY_H_
