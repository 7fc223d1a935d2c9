#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_INLINING_SPEED_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_INLINING_SPEED_H_

#include "llvm/IR/Module.h"
#include "service/env/policy/model.h"

// IR2Perf: predicting run time from the static features of each function.
namespace optgym {

inline constexpr const char* kSpeedFeatures = "SpeedFeatures";

// A row for each function that the module defines, in its order.
Floats SpeedFeatures(llvm::Module& module);
std::vector<std::string> SpeedFeatureLabels();
// A line for each row.
std::string DefinedFunctions(const llvm::Module& module);

// Refuses a model that doesn't take SpeedFeatures and give `time`, for each function.
Result<std::unique_ptr<Model>> LoadIr2Perf(const std::string& name);
// The logarithm of the sum of those times.
Result<double> PredictLogTime(const Model& ir2perf, llvm::Module& module);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_INLINING_SPEED_H_
