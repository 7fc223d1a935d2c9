#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_ALLOCATOR_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_ALLOCATOR_H_

#include "llvm/Pass.h"
#include "service/backends/llvm/regalloc/embeddings.h"
#include "service/env/pausing_session.h"

namespace optgym {

// What the agent is asked about. The built-in heuristic decides the rest.
struct AllocatorSettings {
  std::function<bool(llvm::StringRef function)> is_chosen;  // Greedy allocates the others.
  std::vector<std::string> unasked_phases;
  std::vector<std::string> unasked_classes;
  int64_t max_ranges = 0;
  int64_t max_picks = 0;  // In one function, after which greedy finishes it. 0 for no limit.
  bool verify = false;
  Vocabulary vocabulary;
};

struct AllocatorTally {
  double spill_balance = 0;  // The weights of spilled ranges, less those of coloured ones.
  int64_t left_to_greedy = 0;
};

// Runs before greedy, which then finds nothing left to allocate. The arguments must outlive it.
llvm::Pass* NewAllocatorPass(const AllocatorSettings& settings, Agent& agent,
                             AllocatorTally& tally);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_ALLOCATOR_H_
