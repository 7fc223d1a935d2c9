#include "service/llvm/attributor/flood.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"

namespace optgym {

using llvm::BasicBlock;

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

}  // namespace optgym
