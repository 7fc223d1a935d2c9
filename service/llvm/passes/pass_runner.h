#ifndef OPTGYM_SERVICE_LLVM_PASSES_PASS_RUNNER_H_
#define OPTGYM_SERVICE_LLVM_PASSES_PASS_RUNNER_H_

#include <memory>
#include <string_view>

#include "llvm/IR/Module.h"
#include "service/env/error.h"
#include "service/llvm/passes/pipeline.h"

namespace optgym {

// What stock `opt` must run first, and between two pipelines, to do as a PassRunner does. It would
// otherwise keep analyses, some even through `invalidate<all>`, and can never drop the first.
inline constexpr std::string_view kOptPrologue = "require<profile-summary>";
inline constexpr std::string_view kOptSeparator = ",invalidate<all>,invalidate<globals-aa>,";

// Runs pipelines on a module as stock `opt` does. Each starts with no analyses, so that its result
// depends on the module alone.
class PassRunner {
 public:
  static Result<std::unique_ptr<PassRunner>> For(llvm::Module& module);
  virtual ~PassRunner() = default;

  // Returns whether a pass reported a change. Many make changes that they don't report.
  virtual Result<bool> Run(const Pipeline& pipeline) = 0;
};

// Checks the parameters and nesting of `pipeline`.
Status CheckPipeline(const Pipeline& pipeline);

// Optimises `module` as `clang` does at `level` ("O3" or "Oz").
Status RunClangPipeline(llvm::Module& module, std::string_view level);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_PASSES_PASS_RUNNER_H_
