#include "service/llvm/passes/idle_rules.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/CFG.h"

namespace optgym {
namespace {

using llvm::StringRef;

// The start of the name of the only intrinsics that a pass acts on, or "".
StringRef IntrinsicsOf(StringRef pipeline) {
  return llvm::StringSwitch<StringRef>(pipeline)
      .Cases({"coro-early", "coro-cleanup", "function(coro-elide)", "cgscc(coro-split)"},
             "llvm.coro.")
      .Cases({"function(guard-widening)", "function(lower-guard-intrinsic)",
              "function(lower-widenable-condition)"},
             "llvm.experimental.")
      .Case("function(alignment-from-assumptions)", "llvm.assume")
      .Case("function(lower-expect)", "llvm.expect")
      .Case("function(lower-matrix-intrinsics)", "llvm.matrix.")
      .Default("");
}

bool NeedsLoops(const Pipeline& pipeline) {
  return pipeline.per_loop ||
         llvm::StringSwitch<bool>(pipeline.text)
             .Cases(
                 {"function(irce)", "function(lcssa)", "function(loop-data-prefetch)",
                  "function(loop-distribute)", "function(loop-fusion)", "function(loop-load-elim)",
                  "function(loop-simplify)", "function(loop-sink)", "function(loop-unroll)",
                  "function(loop-vectorize)", "function(loop-versioning)"},
                 true)
             .Default(false);
}

// Every cycle has an edge that leads backwards in the order of the blocks.
bool MayHaveLoop(const llvm::Function& function) {
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> earlier;
  return llvm::any_of(function, [&](const llvm::BasicBlock& block) {
    earlier.insert(&block);
    return llvm::any_of(llvm::successors(&block),
                        [&](const llvm::BasicBlock* next) { return earlier.contains(next); });
  });
}

}  // namespace

bool IsIdleOn(const Pipeline& pipeline, const llvm::Module& module) {
  if (pipeline.text == "no-op-module") return true;
  const StringRef prefix = IntrinsicsOf(pipeline.text);
  return !prefix.empty() && llvm::none_of(module, [&](const llvm::Function& function) {
    return function.isPresplitCoroutine() ||
           (function.isIntrinsic() && function.getName().starts_with(prefix));
  });
}

bool IsIdleOn(const Pipeline& pipeline, const llvm::Function& function) {
  return NeedsLoops(pipeline) && !MayHaveLoop(function);
}

}  // namespace optgym
