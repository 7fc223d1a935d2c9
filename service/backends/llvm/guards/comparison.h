#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_GUARDS_COMPARISON_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_GUARDS_COMPARISON_H_

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instruction.h"

namespace optgym {

// Compares two stretches of code, an instruction at a time, in all that mergefunc and iroutliner
// overlook when they let one stand for the other. Operands are left to the caller. It remembers
// pairs by their addresses, so the code must not change while it is used.
class Comparison {
 public:
  // What differs, as in "metadata", or "".
  llvm::StringRef Difference(const llvm::Instruction& left, const llvm::Instruction& right);

  // Notes that `left` stands where `right` does. False if either already stands for another.
  bool Pair(const void* left, const void* right);

 private:
  bool SameAttachments(const llvm::Instruction& left, const llvm::Instruction& right);
  bool SameMetadata(const llvm::Metadata* left, const llvm::Metadata* right);

  llvm::DenseMap<const void*, const void*> rights_;  // By their lefts.
  llvm::DenseMap<const void*, const void*> lefts_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_GUARDS_COMPARISON_H_
