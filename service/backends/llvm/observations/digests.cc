#include "service/backends/llvm/observations/digests.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "service/base/hash.h"

namespace optgym {
namespace {

constexpr int kDigestBits = 48;  // So that JSON's readers keep it whole.

uint64_t BytesOf(llvm::Type* type, const llvm::Function& function) {
  return function.getDataLayout().getTypeAllocSize(type).getKnownMinValue();
}

int64_t DigestOf(const llvm::Function& function) {
  llvm::DenseMap<const llvm::Value*, uint64_t> places;
  for (const llvm::Argument& argument : function.args())
    places.try_emplace(&argument, places.size() + 1);
  for (const llvm::BasicBlock& block : function) {
    places.try_emplace(&block, places.size() + 1);
    for (const llvm::Instruction& instruction : block)
      places.try_emplace(&instruction, places.size() + 1);
  }
  Hash hash;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    hash.Add(instruction.getOpcode(), instruction.getType()->getTypeID(),
             instruction.getType()->getScalarSizeInBits());
    if (const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&instruction))
      hash.Add(comparison->getPredicate());
    if (const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
      hash.Add(BytesOf(address->getSourceElementType(), function));
    if (const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      hash.Add(BytesOf(slot->getAllocatedType(), function));
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
      for (const llvm::BasicBlock* block : phi->blocks()) hash.Add(places.lookup(block));
    }
    for (const llvm::Value* operand : instruction.operand_values()) {
      hash.Add(places.lookup(operand));
      if (const auto* number = llvm::dyn_cast<llvm::ConstantInt>(operand))
        hash.Add(number->getLimitedValue());
      if (const auto* number = llvm::dyn_cast<llvm::ConstantFP>(operand))
        hash.Add(number->getValue().bitcastToAPInt().getLimitedValue());
      const auto* global = llvm::dyn_cast<llvm::GlobalValue>(operand);
      if (global != nullptr && !global->hasPrivateLinkage()) hash.Add(global->getName());
    }
  }
  return static_cast<int64_t>(hash.value() >> (64 - kDigestBits)) | 1;
}

}  // namespace

Ints FunctionDigests(const llvm::Module& module) {
  std::vector<int64_t> digests;
  for (const llvm::Function& function : module)
    digests.push_back(function.isDeclaration() ? 0 : DigestOf(function));
  return Ints::Of(std::move(digests));
}

}  // namespace optgym
