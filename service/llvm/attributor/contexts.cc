#include "service/llvm/attributor/contexts.h"

#include "llvm/IR/Instructions.h"
#include "service/llvm/ir/private_member.h"

namespace optgym {

OPTGYM_PRIVATE_MEMBER(PassedBy, Contexts::Walk, Visited);
OPTGYM_PRIVATE_MEMBER(HeadOf, Contexts::Walk, Head);
OPTGYM_PRIVATE_MEMBER(TailOf, Contexts::Walk, Tail);

namespace {

using llvm::Instruction;

constexpr size_t kFewPassed = 40;
constexpr size_t kMostBytes = 4 << 20;  // For the sets, and again for the lists.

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
  if (head != nullptr && head == TailOf(walk)) {
    latest_ = head->getPrevNode() == nullptr ? &walk : nullptr;
    latest_start_ = head;
    latest_branches_.clear();
  }
  // A walk that gets this far is likely to be as long as the last, and growing costs as much again.
  auto& passed = PassedBy(walk);
  if (passed.size() == kFewPassed) passed.reserve(last_size_);
  const Instruction* next = step(walk);
  if (next == nullptr) last_size_ = passed.size();
  if (&walk != latest_) return next;
  if (next == nullptr) {
    RememberLatest();
  } else if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(next);
             branch != nullptr && branch->isConditional()) {
    latest_branches_.push_back(branch);
  }
  return next;
}

void Contexts::RememberLatest() {
  Walk& ended = *std::exchange(latest_, nullptr);
  if (list_bytes_ > kMostBytes) return;
  if (set_bytes_ > kMostBytes) Forget();
  latest_branches_.push_back(nullptr);
  const auto [list, added] = branches_.try_emplace(latest_start_, latest_branches_);
  if (added) list_bytes_ += latest_branches_.size() * sizeof(void*);
  Walk& kept = explorer_.begin(latest_start_);
  PassedBy(kept) = PassedBy(ended);
  HeadOf(kept) = AsHead(list->second.data());
  TailOf(kept) = nullptr;
  remembered_.push_back(latest_start_);
  set_bytes_ += PassedBy(kept).getMemorySize();
}

void Contexts::Forget() {
  for (const Instruction* start : std::exchange(remembered_, {})) {
    Walk& kept = explorer_.begin(start);
    HeadOf(kept) = TailOf(kept) = start;
    PassedBy(kept) = {{start, llvm::ExplorationDirection::FORWARD},
                      {start, llvm::ExplorationDirection::BACKWARD}};
  }
  set_bytes_ = 0;
}

}  // namespace optgym
