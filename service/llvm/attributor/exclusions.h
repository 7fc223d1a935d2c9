#ifndef OPTGYM_SERVICE_LLVM_ATTRIBUTOR_EXCLUSIONS_H_
#define OPTGYM_SERVICE_LLVM_ATTRIBUTOR_EXCLUSIONS_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Instruction.h"

namespace optgym {

// Instructions through which a path may not lead.
class Exclusion {
 public:
  explicit Exclusion(const llvm::SmallPtrSetImpl<llvm::Instruction*>& instructions);

  // Call when instructions may have moved.
  void FindBlocks();

  bool Touches(const llvm::BasicBlock& block) const { return !In(block).empty(); }
  bool Touches(const llvm::Function& function) const;
  // Whether it has any but `spared` from `first` up to `end`, where null is the end of the block.
  bool Bars(const llvm::Instruction& first, const llvm::Instruction* end,
            const llvm::Instruction& spared) const;
  // The same for all that touch the same blocks.
  uint64_t blocks_hash() const { return blocks_hash_; }

 private:
  using Member = std::pair<const llvm::BasicBlock*, const llvm::Instruction*>;
  llvm::ArrayRef<Member> In(const llvm::BasicBlock& block) const;

  std::vector<Member> members_;  // Sorted.
  uint64_t blocks_hash_ = 0;
};

// Keeps one Exclusion for all equal sets, so that its address stands for its content.
class Exclusions {
 public:
  // Null for no set, or an empty one.
  Exclusion* Find(const llvm::SmallPtrSetImpl<llvm::Instruction*>* instructions);

 private:
  llvm::DenseMap<uint64_t, std::unique_ptr<Exclusion>> by_hash_;
  // One set is used for many questions in a row.
  std::vector<const void*> last_buckets_;
  Exclusion* last_ = nullptr;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_ATTRIBUTOR_EXCLUSIONS_H_
