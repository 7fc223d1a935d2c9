#ifndef OPTGYM_SERVICE_LLVM_IR_STRUCTURE_H_
#define OPTGYM_SERVICE_LLVM_IR_STRUCTURE_H_

#include "llvm/IR/Function.h"

namespace optgym {

// Checks those of LLVM's rules that relate one instruction of a definition to another: the form of
// blocks, phis against predecessors, landing pads against invokes, and definitions before uses.
// It knows only the instructions that QuickVerifier calls plain.
bool HasSoundStructure(const llvm::Function& function);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_IR_STRUCTURE_H_
