#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_OPERANDS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_OPERANDS_H_

#include "llvm/IR/Instructions.h"

namespace optgym {

// Calls `visit(value, position)` for each operand that `instruction` had in LLVM 10, on which
// CompilerGym's observations are defined: a switch's case values and a shuffle's mask count.
void ForEachOperand(const llvm::Instruction& instruction, const auto& visit) {
  unsigned position = 0;
  if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&instruction)) {
    visit(*choice->getCondition(), position++);
    visit(*choice->getDefaultDest(), position++);
    for (const auto& each : choice->cases()) {
      visit(*each.getCaseValue(), position++);
      visit(*each.getCaseSuccessor(), position++);
    }
    return;
  }
  for (const llvm::Value* operand : instruction.operand_values()) visit(*operand, position++);
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
    visit(*shuffle->getShuffleMaskForBitcode(), position);
  }
}

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_OPERANDS_H_
