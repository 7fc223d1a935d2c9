#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_PASS_RUNNER_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_PASS_RUNNER_H_

#include <functional>
#include <memory>
#include <string_view>

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"
#include "service/backends/llvm/ir/target.h"
#include "service/backends/llvm/passes/pipeline.h"
#include "service/base/error.h"

namespace llvm {
class PassBuilder;
}  // namespace llvm

namespace optgym {

// What stock `opt` must run first, and between two pipelines, to do as a PassRunner does. It would
// otherwise keep analyses, some even through `invalidate<all>`, and can never drop the first.
inline constexpr std::string_view kOptPrologue = "require<profile-summary>";
inline constexpr std::string_view kOptSeparator = ",invalidate<all>,invalidate<globals-aa>,";

// Runs pipelines on a module as stock `opt` does. Each starts with no analyses, so that its result
// depends on the module alone. It borrows the module.
class PassRunner {
 public:
  static Result<std::unique_ptr<PassRunner>> For(llvm::Module& module);
  virtual ~PassRunner() = default;

  struct Settings {
    bool guarded = false;  // A guarded pass is left out where its guard objects.
    // Frees each function's analyses once a pipeline that is `per_function` has done with it.
    bool by_function = false;
  };
  struct Outcome {
    bool reported_change = false;  // Many passes make changes that they don't report.
    std::string text;              // What ran: the pipeline, without the passes that were left out.
    std::vector<std::string> notices;
  };
  virtual Result<Outcome> Run(const Pipeline& pipeline, const Settings& settings) = 0;
};

// Checks the parameters and nesting of `pipeline`.
Status CheckPipeline(const Pipeline& pipeline);

// One of LLVM's default pipelines.
struct DefaultPipeline {
  CodeSettings code;        // With its level.
  bool like_clang = false;  // Otherwise like `opt`. They differ in tuning, and in their machine.
  // For clang: those of the tunings that are on, if not its own choice for the level.
  std::optional<std::vector<std::string>> tuning;
  // May register analyses and extension points.
  std::function<void(llvm::PassBuilder&, llvm::ModuleAnalysisManager&)> customise;
};

// The option that gives DefaultPipeline::tuning.
OptionSpec TuningOption();
Result<std::optional<std::vector<std::string>>> ReadTuning(const Options& options);

Status RunDefaultPipeline(llvm::Module& module, const DefaultPipeline& pipeline);

// The stock pipeline of `level`, for a baseline: clang's for a source program, and for IR `opt`'s.
// The level "O0" changes nothing.
Status RunBaseline(llvm::Module& module, CodeSettings code, const std::string& level,
                   bool from_source);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_PASS_RUNNER_H_
