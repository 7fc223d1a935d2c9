#ifndef OPTGYM_SERVICE_LLVM_IR_QUICK_VERIFIER_H_
#define OPTGYM_SERVICE_LLVM_IR_QUICK_VERIFIER_H_

#include <cstdint>
#include <vector>

#include "llvm/IR/Module.h"
#include "service/env/error.h"
#include "service/env/shared/shared_set.h"
#include "service/llvm/ir/ir_hasher.h"

namespace optgym {

// Gives the verdict of LLVM's verifier, mostly without running it.
//
// Most of its time goes on rules for one instruction, which depend only on that instruction's
// *shape*: its opcode, flags, types, attributes and metadata, and some of its constants. Passes
// make few new shapes. So a function is valid if LLVM has already accepted its header and each of
// its shapes, here or in another fork, and HasSoundStructure. LLVM judges all others: those with a
// new shape, with a doubtful structure, or with anything but *plain* instructions, which have no
// rules that reach further.
class QuickVerifier {
 public:
  QuickVerifier(const llvm::Module& module, IrHasher& hasher);

  // The hasher's last Body must be that of `function`. `header` is the look of its Header.
  Status Check(const llvm::Function& function, uint64_t header);
  // All of the module but the bodies of its functions.
  Status CheckGlobals() const;
  // The whole module, by LLVM alone.
  Status CheckAll() const;

  // How many functions LLVM has had to judge.
  int64_t asked() const { return asked_; }

 private:
  // Fills `unknown_`. False if the function is not plain.
  bool FindNewShapes(const llvm::Function& function, uint64_t header);
  uint64_t OfOperands(const llvm::Instruction& instruction);
  uint64_t OfConstant(const llvm::Constant& constant, bool value_matters);

  const llvm::Module& module_;
  IrHasher& hasher_;
  SharedSet accepted_;
  std::vector<uint64_t> unknown_;
  int64_t asked_ = 0;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_IR_QUICK_VERIFIER_H_
