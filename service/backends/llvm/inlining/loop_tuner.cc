#include "service/backends/llvm/inlining/loop_tuner.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "service/backends/llvm/inlining/site.h"
#include "service/base/hash.h"

namespace optgym {
namespace {

bool IsTunable(const llvm::Loop& loop) {
  const auto is_call = [](const llvm::Instruction& each) {
    return llvm::isa<llvm::CallBase>(each) && !llvm::isa<llvm::IntrinsicInst>(each);
  };
  const auto calls = [&](const llvm::BasicBlock* block) { return llvm::any_of(*block, is_call); };
  return loop.isInnermost() && llvm::none_of(loop.blocks(), calls) &&
         llvm::hasUnrollTransformation(&loop) == llvm::TM_Unspecified &&
         llvm::hasVectorizeTransformation(&loop) == llvm::TM_Unspecified;
}

void Tune(llvm::Loop& loop, Agent& agent, std::optional<Frequencies>& frequencies) {
  llvm::Function& function = *loop.getHeader()->getParent();
  const auto observe = [&](std::string_view name) -> std::optional<Observation> {
    if (name == "Caller") return function.getName().str();
    if (name == "SourcePosition") return PositionText(loop.getStartLoc());
    if (name == "LoopDepth") return int64_t{loop.getLoopDepth()};
    if (name != "BlockFrequency") return std::nullopt;
    if (!frequencies) frequencies.emplace(function);
    return frequencies->Of(*loop.getHeader());
  };
  const uint64_t digest = HashOf(std::string_view(function.getName()), loop.getHeader()->size());
  for (const auto& [phase, hint] : kLoopPhases) {
    const int32_t index = agent.Ask({phase, kLoopChoices, {}, 0}, digest, observe);
    if (index > 0) llvm::addStringMetadataToLoop(&loop, hint, 1U << (index - 1));
  }
}

}  // namespace

llvm::PreservedAnalyses LoopTuner::run(llvm::Function& function,
                                       llvm::FunctionAnalysisManager& /*analyses*/) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  std::optional<Frequencies> frequencies;
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (!IsTunable(*loop)) continue;
    ++count_;
    if (agent_ != nullptr) Tune(*loop, *agent_, frequencies);
  }
  return llvm::PreservedAnalyses::all();
}

}  // namespace optgym
