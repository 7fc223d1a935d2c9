#include "service/llvm/passes/traits.h"

#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

namespace optgym {
namespace {

using llvm::Instruction;

Traits If(bool holds, Traits traits) { return holds ? traits : 0; }

Traits OfCall(const llvm::CallBase& call) {
  return If(!llvm::isa<llvm::Function>(call.getCalledOperand()) ||
                call.getCalledFunction() == nullptr,
            trait::kIndirectCall) |
         If(!call.arg_empty() && call.getArgOperand(0)->getType()->isFPOrFPVectorTy(),
            trait::kFloatCall) |
         If(call.hasMetadata(llvm::LLVMContext::MD_prof), trait::kProfile);
}

Traits OfInstruction(const Instruction& instruction) {
  switch (instruction.getOpcode()) {
    case Instruction::Alloca:
      return trait::kAlloca;
    case Instruction::Switch:
      return trait::kSwitch;
    case Instruction::Load:
      return If(llvm::cast<llvm::LoadInst>(instruction).isAtomic(), trait::kAtomic);
    case Instruction::Store:
      return If(llvm::cast<llvm::StoreInst>(instruction).isAtomic(), trait::kAtomic);
    case Instruction::Fence:
    case Instruction::AtomicCmpXchg:
    case Instruction::AtomicRMW:
      return trait::kAtomic;
    case Instruction::SDiv:  // With a multiplication and a subtraction, it may be a remainder.
    case Instruction::UDiv:
    case Instruction::SRem:
    case Instruction::URem:
      return trait::kRemainder;
    case Instruction::FCmp:
    case Instruction::FPToSI:
    case Instruction::FPToUI:
      return trait::kFromFloat;
    case Instruction::PHI:
      return If(instruction.getType()->isIntegerTy(1), trait::kBooleanPhi);
    case Instruction::Invoke:
      return trait::kInvoke | OfCall(llvm::cast<llvm::CallBase>(instruction));
    case Instruction::Call:
    case Instruction::CallBr:
      return OfCall(llvm::cast<llvm::CallBase>(instruction));
    default:
      return 0;
  }
}

// Every cycle has an edge that leads backwards in the order of the blocks.
Traits OfEdges(const Instruction& terminator, const llvm::SmallBitVector& earlier) {
  const bool back = llvm::any_of(terminator.operand_values(), [&](const llvm::Value* operand) {
    const auto* next = llvm::dyn_cast<llvm::BasicBlock>(operand);
    return next != nullptr && earlier[next->getNumber()];
  });
  llvm::MDNode* hints = terminator.getMetadata(llvm::LLVMContext::MD_loop);
  return If(back, trait::kLoop) |
         If(llvm::findOptionMDForLoopID(hints, "llvm.loop.distribute.enable") != nullptr,
            trait::kLoopHint);
}

Traits OfIntrinsic(llvm::StringRef name) {
  return llvm::StringSwitch<Traits>(name)
      .StartsWith("llvm.coro.", trait::kCoroutine)
      .StartsWith("llvm.experimental.guard", trait::kGuard)
      .StartsWith("llvm.experimental.widenable.", trait::kGuard)
      .StartsWith("llvm.assume", trait::kAssume)
      .StartsWith("llvm.expect", trait::kExpect)
      .StartsWith("llvm.matrix.", trait::kMatrix)
      .StartsWith("llvm.is.constant", trait::kConstantQuery)
      .StartsWith("llvm.objectsize", trait::kConstantQuery)
      .StartsWith("llvm.type.", trait::kTypeTest)
      .StartsWith("llvm.dbg.", trait::kDebugInfo)
      .Default(0);
}

}  // namespace

Traits TraitsOf(const llvm::Function& function) {
  Traits traits = If(function.hasMetadata(llvm::LLVMContext::MD_prof), trait::kProfile) |
                  If(function.hasMetadata(llvm::LLVMContext::MD_dbg), trait::kDebugInfo) |
                  If(function.hasGC(), trait::kCollector);
  for (const llvm::Attribute& attribute : function.getAttributes().getFnAttrs()) {
    traits |= If(attribute.isStringAttribute() &&
                     attribute.getKindAsString().starts_with("instrument-function-"),
                 trait::kHooks);
  }
  llvm::SmallBitVector earlier(function.getMaxBlockNumber());
  for (const llvm::BasicBlock& block : function) {
    for (const Instruction& instruction : block) traits |= OfInstruction(instruction);
    earlier.set(block.getNumber());
    traits |= OfEdges(block.back(), earlier);
  }
  return traits;
}

Traits TraitsOf(const llvm::Module& module) {
  Traits traits = trait::kAnything | If(!module.alias_empty(), trait::kAlias) |
                  If(module.getModuleFlag("Cross-DSO CFI") != nullptr, trait::kCrossDsoCfi) |
                  If(module.getNamedMetadata("llvm.dbg.cu") != nullptr, trait::kDebugInfo);
  const auto add = [&](const llvm::GlobalValue& global) {
    traits |= If(!global.hasName(), trait::kUnnamedGlobal) |
              If(global.hasAvailableExternallyLinkage(), trait::kAvailableExternally);
  };
  llvm::for_each(module.globals(), add);
  llvm::for_each(module.aliases(), add);
  llvm::for_each(module.ifuncs(), add);
  for (const llvm::Function& function : module) {
    add(function);
    if (function.isIntrinsic()) traits |= OfIntrinsic(function.getName());
    traits |= If(function.isPresplitCoroutine(), trait::kCoroutine);
  }
  return traits;
}

}  // namespace optgym
