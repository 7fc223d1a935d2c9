#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_INLINING_LOOP_TUNER_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_INLINING_LOOP_TUNER_H_

#include <array>

#include "llvm/IR/PassManager.h"
#include "service/env/pausing_session.h"

namespace optgym {

// Each phase, and the hint that it sets. Index 0 sets none, and index i the count 2^(i-1).
inline constexpr std::array kLoopPhases = {std::pair("unroll", "llvm.loop.unroll.count"),
                                           std::pair("interleave", "llvm.loop.interleave.count")};
inline constexpr int32_t kLoopChoices = 5;

// Counts the tunable loops: innermost ones that call nothing, and whose source gives no such hint.
// With an agent, it asks for the hints of each. It borrows `count` and the agent.
class LoopTuner : public llvm::PassInfoMixin<LoopTuner> {
 public:
  LoopTuner(int64_t& count, Agent* agent) : count_(count), agent_(agent) {}

  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

 private:
  int64_t& count_;
  Agent* agent_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_INLINING_LOOP_TUNER_H_
