#include "service/llvm/attributor/contexts.h"

#include "llvm/IR/Instructions.h"
#include "service/llvm/ir/private_member.h"

namespace optgym {

OPTGYM_PRIVATE_MEMBER(PassedBy, Contexts::Walk, Visited);
OPTGYM_PRIVATE_MEMBER(HeadOf, Contexts::Walk, Head);
OPTGYM_PRIVATE_MEMBER(TailOf, Contexts::Walk, Tail);

namespace {

using llvm::Instruction;

constexpr size_t kMostBytes = 4 << 20;

// A remembered walk has no tail, and its head points into its list of branches. This bit says so.
constexpr uintptr_t kListed = 1;

// NOLINTBEGIN(*-int-to-ptr)
const Instruction* AsHead(const Instruction* const* place) {
  return reinterpret_cast<const Instruction*>(reinterpret_cast<uintptr_t>(place) | kListed);
}

const Instruction* const* PlaceInList(const Instruction* head) {
  const auto bits = reinterpret_cast<uintptr_t>(head);
  return (bits & kListed) == 0 ? nullptr
                               : reinterpret_cast<const Instruction* const*>(bits - kListed);
}
// NOLINTEND(*-int-to-ptr)

}  // namespace

const Instruction* Contexts::Advance(Walk& walk, Step& step) {
  const Instruction*& head = HeadOf(walk);
  if (const Instruction* const* place = PlaceInList(head)) {
    head = *place == nullptr ? nullptr : AsHead(place + 1);
    return *place;
  }
  const bool starting = head != nullptr && head == TailOf(walk);
  if (starting && head->getPrevNode() == nullptr) Remember(*head, step);
  return step(walk);
}

void Contexts::Remember(const Instruction& start, Step& step) {
  if (bytes_ > kMostBytes || branches_.contains(&start)) return;
  Walk& kept = explorer_.begin(&start);
  std::vector<const Instruction*>& branches = branches_[&start];
  while (const Instruction* next = step(kept)) {
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(next);
    if (branch != nullptr && branch->isConditional()) branches.push_back(branch);
  }
  branches.push_back(nullptr);
  HeadOf(kept) = AsHead(branches.data());
  bytes_ += PassedBy(kept).getMemorySize();
}

void Contexts::Forget() {
  for (const Instruction* start : branches_.keys()) {
    Walk& kept = explorer_.begin(start);
    HeadOf(kept) = TailOf(kept) = start;
    PassedBy(kept) = {{start, llvm::ExplorationDirection::FORWARD},
                      {start, llvm::ExplorationDirection::BACKWARD}};
  }
  bytes_ = 0;
}

}  // namespace optgym
