#ifndef OPTGYM_SERVICE_LLVM_ATTRIBUTOR_FLOOD_H_
#define OPTGYM_SERVICE_LLVM_ATTRIBUTOR_FLOOD_H_

#include <memory>
#include <utility>

#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Transforms/IPO/Attributor.h"
#include "service/llvm/attributor/exclusions.h"

namespace optgym {

using Edge = std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>;

// A search along live edges from the end of one block. It enters the blocks that an exclusion
// touches, but doesn't leave them. It goes only as far as it has been asked to.
class Flood {
 public:
  // `exclusion` may be null.
  Flood(const llvm::BasicBlock& start, const Exclusion* exclusion);

  // Without `liveness`, every edge is live. An edge that was live once must stay so.
  bool Enters(const llvm::BasicBlock& goal, const llvm::AAIsDead* liveness);

  // These follow an Enters that gave false.
  bool LeftDominatorOf(const llvm::BasicBlock& goal, const llvm::DominatorTree& dominators) const;
  llvm::ArrayRef<Edge> dead_edges() const { return dead_edges_; }
  bool was_barred() const { return was_barred_; }

  size_t bytes() const;

 private:
  // False if it is dead.
  bool Cross(Edge edge, const llvm::AAIsDead* liveness);

  const llvm::BasicBlock& start_;
  const Exclusion* exclusion_;
  llvm::SmallBitVector entered_;  // By the blocks' numbers.
  llvm::SmallBitVector left_;
  llvm::SmallVector<const llvm::BasicBlock*, 2> waiting_;
  llvm::SmallVector<Edge, 1> dead_edges_;
  bool was_barred_ = false;
};

// The floods of all functions, which are forgotten when they outgrow one budget.
class Floods {
 public:
  // It lasts until the next call.
  Flood& From(const llvm::BasicBlock& start, const Exclusion* exclusion);
  void Forget();

 private:
  llvm::DenseMap<std::pair<const llvm::BasicBlock*, uint64_t>, std::unique_ptr<Flood>> floods_;
  const Flood* latest_ = nullptr;  // It may still grow.
  size_t others_bytes_ = 0;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_ATTRIBUTOR_FLOOD_H_
