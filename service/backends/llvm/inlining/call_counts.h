#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_INLINING_CALL_COUNTS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_INLINING_CALL_COUNTS_H_

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

namespace optgym {

// The function that `instruction` calls directly, if the module defines it.
llvm::Function* DefinedCallee(const llvm::Instruction& instruction);

// MLGO's features of the whole call graph. Functions are known by name, since passes replace them.
// It borrows the module.
class CallCounts {
 public:
  explicit CallCounts(llvm::Module& module);

  // In the graph that the inliner began with: the most calls from `function` down to a leaf.
  int64_t Height(const llvm::Function& function) const {
    return heights_.lookup(function.getName());
  }

  // Names a function that may change at any time until the next Settle.
  void Touch(const llvm::Function& function) { touched_.insert(function.getName()); }
  void Settle();
  // Names a function that may die before the next Count, or else just before the next Settle.
  void Doubt(const llvm::Function& function) {
    stale_.insert(function.getName());
    doubted_.insert(function.getName());
  }

  struct Totals {
    int64_t functions = 0;  // Defined ones,
    int64_t calls = 0;      // and their direct calls of each other.
  };
  const Totals& Count();

 private:
  void Recount(llvm::StringRef name);

  const llvm::Module& module_;
  llvm::StringMap<int64_t> heights_;
  llvm::StringMap<Totals> parts_;
  Totals totals_;
  llvm::StringSet<> touched_;
  llvm::StringSet<> doubted_;
  llvm::StringSet<> stale_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_INLINING_CALL_COUNTS_H_
