#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_PIPELINE_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_PIPELINE_H_

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "service/base/error.h"

namespace optgym {

// One action, ready to run.
struct Pipeline {
  std::string text;  // Means the same alone, or in a comma-separated list, to `opt -passes=`.
  bool per_function = false;  // It is one `function(...)`.
};

// Reads a pipeline as `opt -passes=` does, but more kindly: white space is ignored, passes
// of different levels may be mixed, and `instcombine` and `licm` get the forms that don't abort.
// Refuses unknown passes, and those that use files. LLVM checks parameters later.
Result<Pipeline> ReadPipeline(std::string_view text);

// Gives `text`, which is a Pipeline's, with each pass replaced by what `replace` makes of it, from
// left to right. "" drops the pass, and any pass manager that is then empty.
std::string RewritePasses(std::string_view text,
                          const std::function<std::string(const std::string&)>& replace);

// The first pass of `text`, which is a Pipeline's, that can't be kept to some of the functions.
std::optional<std::string> FirstModuleWidePass(std::string_view text);

// Splits at the commas and line ends that are outside parentheses.
std::vector<std::string> SplitActionList(std::string_view list);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_PIPELINE_H_
