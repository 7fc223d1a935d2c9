#include "service/llvm/ir/structure.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace optgym {
namespace {

using llvm::BasicBlock;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;

bool IsIn(const BasicBlock* block, const llvm::Function& function) {
  return block != nullptr && block->getParent() == &function;
}

bool IsIn(const llvm::User* user, const llvm::Function& function) {
  const auto* instruction = dyn_cast<Instruction>(user);
  return instruction != nullptr && IsIn(instruction->getParent(), function);
}

// All that the dominator tree relies on.
bool HasSoundEdges(const BasicBlock& block) {
  const llvm::Function& function = *block.getParent();
  if (block.empty() || !block.back().isTerminator()) return false;
  return llvm::all_of(block.users(),
                      [&](const llvm::User* user) {
                        return IsIn(user, function) &&
                               llvm::cast<Instruction>(user)->isTerminator();
                      }) &&
         llvm::all_of(block.back().operand_values(), [&](const llvm::Value* operand) {
           const auto* next = dyn_cast<BasicBlock>(operand);
           return next == nullptr || IsIn(next, function);
         });
}

bool PhisFitPredecessors(const BasicBlock& block) {
  if (!isa<llvm::PHINode>(block.front())) return true;
  llvm::SmallVector<const BasicBlock*, 8> predecessors(llvm::predecessors(&block));
  llvm::sort(predecessors);
  llvm::SmallVector<std::pair<const BasicBlock*, const llvm::Value*>, 8> entries;
  for (const llvm::PHINode& phi : block.phis()) {
    entries.clear();
    for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i) {
      entries.emplace_back(phi.getIncomingBlock(i), phi.getIncomingValue(i));
    }
    llvm::sort(entries);
    const auto disagree = [](const auto& a, const auto& b) { return a.first == b.first && a != b; };
    if (!llvm::equal(predecessors, llvm::make_first_range(entries)) ||
        std::ranges::adjacent_find(entries, disagree) != entries.end()) {
      return false;
    }
  }
  return true;
}

class Checker {
 public:
  explicit Checker(const llvm::Function& function)
      : function_(function),
        tree_(const_cast<llvm::Function&>(function)) {}  // NOLINT(*-const-cast)

  bool Accepts(const BasicBlock& block) {
    bool at_top = true;
    for (const Instruction& instruction : block) {
      const bool is_phi = isa<llvm::PHINode>(instruction);
      if (instruction.getParent() != &block ||
          (instruction.isTerminator() && &instruction != &block.back()) ||
          (!at_top && (is_phi || instruction.isEHPad())) || !FitsUnwinding(instruction)) {
        return false;
      }
      at_top &= is_phi;
      for (const llvm::Use& use : instruction.operands()) {
        if (!IsAvailable(use, instruction)) return false;
      }
      for (const llvm::User* user : instruction.users()) {
        if (!IsIn(user, function_)) return false;
      }
    }
    return PhisFitPredecessors(block);
  }

 private:
  bool IsAvailable(const llvm::Use& use, const Instruction& user) const {
    if (const auto* definition = dyn_cast<Instruction>(use.get())) {
      if (definition->getParent() == user.getParent() && !isa<llvm::PHINode>(user)) {
        return definition->comesBefore(&user);
      }
      return IsIn(definition->getParent(), function_) && tree_.dominates(definition, use);
    }
    if (const auto* argument = dyn_cast<llvm::Argument>(use.get())) {
      return argument->getParent() == &function_;
    }
    const auto* global = dyn_cast<llvm::GlobalValue>(use.get());
    return global == nullptr || global->getParent() == function_.getParent();
  }

  bool FitsUnwinding(const Instruction& instruction) {
    if (const auto* invoke = dyn_cast<llvm::InvokeInst>(&instruction)) {
      return invoke->getUnwindDest()->isLandingPad();
    }
    if (isa<llvm::ResumeInst>(instruction))
      return IsException(instruction.getOperand(0)->getType());
    if (!isa<llvm::LandingPadInst>(instruction)) return true;
    const BasicBlock* pad = instruction.getParent();
    return IsException(instruction.getType()) && !pad->isEntryBlock() &&
           llvm::all_of(pad->users(), [&](const llvm::User* user) {
             const auto* invoke = dyn_cast<llvm::InvokeInst>(user);
             return invoke != nullptr && invoke->getNormalDest() != pad;
           });
  }

  // A function's exceptions all have one type.
  bool IsException(const llvm::Type* type) {
    if (exception_ == nullptr) exception_ = type;
    return function_.hasPersonalityFn() && type == exception_;
  }

  const llvm::Function& function_;
  const llvm::DominatorTree tree_;
  const llvm::Type* exception_ = nullptr;
};

}  // namespace

bool HasSoundStructure(const llvm::Function& function) {
  if (!function.getEntryBlock().use_empty() || !llvm::all_of(function, HasSoundEdges)) return false;
  Checker checker(function);
  return llvm::all_of(function, [&](const BasicBlock& block) { return checker.Accepts(block); });
}

}  // namespace optgym
