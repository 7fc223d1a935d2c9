#include "service/llvm/attributor/flood.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"

namespace optgym {

using llvm::BasicBlock;

constexpr size_t kMostFloodBytes = 8 << 20;

Flood::Flood(const BasicBlock& start, const Exclusion* exclusion)
    : start_(start),
      exclusion_(exclusion),
      entered_(start.getParent()->getMaxBlockNumber()),
      left_(entered_),
      waiting_{&start} {}

bool Flood::Cross(Edge edge, const llvm::AAIsDead* liveness) {
  const auto [from, to] = edge;
  if (liveness != nullptr && liveness->isEdgeDead(from, to)) return false;
  left_.set(from->getNumber());
  if (entered_.test(to->getNumber())) return true;
  entered_.set(to->getNumber());
  if (exclusion_ != nullptr && exclusion_->Touches(*to)) {
    was_barred_ = true;
  } else if (to != &start_) {
    waiting_.push_back(to);
  }
  return true;
}

bool Flood::Enters(const BasicBlock& goal, const llvm::AAIsDead* liveness) {
  if (entered_.test(goal.getNumber())) return true;
  llvm::erase_if(dead_edges_, [&](Edge edge) { return Cross(edge, liveness); });
  while (!entered_.test(goal.getNumber())) {
    if (waiting_.empty()) return false;
    const BasicBlock* block = waiting_.pop_back_val();
    for (const BasicBlock* next : llvm::successors(block)) {
      if (!Cross({block, next}, liveness)) dead_edges_.emplace_back(block, next);
    }
  }
  return true;
}

bool Flood::LeftDominatorOf(const BasicBlock& goal, const llvm::DominatorTree& dominators) const {
  const llvm::DomTreeNode* node = dominators.getNode(&goal);
  if (node == nullptr) return left_.any();  // Every block dominates one that nothing leads to.
  while (node != nullptr && !left_.test(node->getBlock()->getNumber())) node = node->getIDom();
  return node != nullptr;
}

size_t Flood::bytes() const {
  return sizeof(Flood) + (entered_.size() / 4) + waiting_.capacity_in_bytes() +
         dead_edges_.capacity_in_bytes();
}

Flood& Floods::From(const BasicBlock& start, const Exclusion* exclusion) {
  if (latest_ != nullptr) others_bytes_ += latest_->bytes();
  if (others_bytes_ > kMostFloodBytes) Forget();
  std::unique_ptr<Flood>& flood =
      floods_[{&start, exclusion != nullptr ? exclusion->blocks_hash() : 0}];
  if (flood) {
    others_bytes_ -= flood->bytes();
  } else {
    flood = std::make_unique<Flood>(start, exclusion);
  }
  latest_ = flood.get();
  return *flood;
}

void Floods::Forget() {
  floods_.clear();
  latest_ = nullptr;
  others_bytes_ = 0;
}

}  // namespace optgym
