#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_HINTS_PIPELINES_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_HINTS_PIPELINES_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "service/base/chance.h"

namespace optgym {

// Pipelines beyond the action list, for search: nested ones, and passes with other parameters. None
// changes a program's meaning or linkage. LLVM may refuse a few.

// Gives `pass` as it is, if it has none that matter.
std::string WithRandomParameters(std::string_view pass, Chance& chance);

// For each pass that has such parameters, a sample of its forms.
std::map<std::string, std::vector<std::string>> PassVariants(Chance& chance);

// One for a program at `level`, such as the inliner with some clean-up between its steps.
std::string ComposedPipeline(const std::string& level, Chance& chance);

// The passes of default<Oz> that act on ordinary programs, as several actions.
std::vector<std::string> PassesOfOz();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_HINTS_PIPELINES_H_
