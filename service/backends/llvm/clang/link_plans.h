#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_CLANG_LINK_PLANS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_CLANG_LINK_PLANS_H_

#include <string>
#include <vector>

#include "service/backends/llvm/clang/platforms.h"
#include "service/env/build_plan.h"

namespace optgym {

// How a module's object file becomes a program.
struct LinkSettings {
  bool Has(std::string_view flag) const;

  std::vector<std::string> libraries;
  std::vector<std::string> flags;  // See Program::link.
  bool cxx = false;
  bool complete = false;  // Otherwise symbols may stay undefined, as in a library.
  bool has_main = false;
  bool for_host = true;
  bool with_platform = true;  // Otherwise an object for another machine is linked alone.
  bool position_independent = true;
  Processor processor;
};

// Links an object file as stock clang does. `sanitizer` is the one that it has, or "". An object
// for another machine is linked alone if no C library is installed for that.
BuildPlan LinkPlan(const LinkSettings& settings, const std::string& sanitizer);

// Whether the result of that runs here, if its emulator is installed.
bool CanRun(const LinkSettings& settings);

// The plans of the observations TextSizeBytes, LinkedSize and LinkedSymbols.
BuildPlan TextSizePlan(LinkSettings settings);
BuildPlan LinkedSizePlan(const LinkSettings& settings);
BuildPlan LinkedSymbolsPlan(const LinkSettings& settings);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_CLANG_LINK_PLANS_H_
