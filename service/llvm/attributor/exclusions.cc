#include "service/llvm/attributor/exclusions.h"

#include <algorithm>

#include "llvm/IR/BasicBlock.h"
#include "service/env/hash.h"

namespace optgym {
namespace {

using llvm::Instruction;

uint64_t HashOfAddress(const void* thing) {
  return HashOf(reinterpret_cast<uintptr_t>(thing), uint64_t{0});
}

llvm::ArrayRef<const void*> BucketsOf(const llvm::SmallPtrSetImplBase& set) {
  struct Access : llvm::SmallPtrSetImplBase {
    using SmallPtrSetImplBase::CurArray;
    using SmallPtrSetImplBase::EndPointer;
  };
  const void* const* first = set.*&Access::CurArray;
  return llvm::ArrayRef(first, (set.*&Access::EndPointer)() - first);
}

}  // namespace

Exclusion::Exclusion(const llvm::SmallPtrSetImpl<Instruction*>& instructions) {
  members_.reserve(instructions.size());
  for (const Instruction* instruction : instructions) members_.emplace_back(nullptr, instruction);
  FindBlocks();
}

void Exclusion::FindBlocks() {
  for (auto& [block, instruction] : members_) block = instruction->getParent();
  std::ranges::sort(members_);
  Hash hash;
  const llvm::BasicBlock* last = nullptr;
  for (const llvm::BasicBlock* block : llvm::make_first_range(members_)) {
    if (std::exchange(last, block) != block) hash.Add(HashOfAddress(block));
  }
  blocks_hash_ = hash.value();
}

llvm::ArrayRef<Exclusion::Member> Exclusion::In(const llvm::BasicBlock& block) const {
  const auto found = std::ranges::equal_range(members_, &block, {}, &Member::first);
  return {found.data(), found.size()};
}

bool Exclusion::Touches(const llvm::Function& function) const {
  return llvm::any_of(members_,
                      [&](const Member& each) { return each.first->getParent() == &function; });
}

bool Exclusion::Bars(const Instruction& first, const Instruction* end,
                     const Instruction& spared) const {
  return llvm::any_of(llvm::make_second_range(In(*first.getParent())),
                      [&](const Instruction* each) {
                        return each != &spared && !each->comesBefore(&first) &&
                               (end == nullptr || each->comesBefore(end));
                      });
}

Exclusion* Exclusions::Find(const llvm::SmallPtrSetImpl<Instruction*>* instructions) {
  if (instructions == nullptr || instructions->empty()) return nullptr;
  const llvm::ArrayRef<const void*> buckets = BucketsOf(*instructions);
  if (buckets.equals(last_buckets_)) return last_;
  last_buckets_.assign(buckets.begin(), buckets.end());
  uint64_t sum = 0;
  for (const Instruction* instruction : *instructions) sum += HashOfAddress(instruction);
  std::unique_ptr<Exclusion>& known = by_hash_[sum >> 1];  // The largest keys are reserved.
  if (!known) known = std::make_unique<Exclusion>(*instructions);
  return last_ = known.get();
}

}  // namespace optgym
