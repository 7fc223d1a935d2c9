#include "service/backends/llvm/guards/comparison.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"

namespace optgym {
namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

// Those that say nothing of what the code does are left out.
llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>> Attachments(
    const llvm::Instruction& instruction) {
  using Kind = llvm::LLVMContext;
  llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>> attachments;
  instruction.getAllMetadataOtherThanDebugLoc(attachments);
  llvm::erase_if(attachments, [](const auto& attachment) {
    return llvm::is_contained<unsigned>({Kind::MD_prof, Kind::MD_DIAssignID, Kind::MD_annotation},
                                        attachment.first);
  });
  return attachments;
}

bool SameOperation(const llvm::Instruction& left, const llvm::Instruction& right) {
  if (left.getOpcode() != right.getOpcode()) return false;
  // Both passes compare the layouts of these, and the names of the types don't matter.
  if (isa<llvm::GetElementPtrInst, llvm::AllocaInst>(left)) return true;
  if (!left.isSameOperationAs(&right)) return false;
  if (const auto* call = dyn_cast<llvm::CallBase>(&left)) {
    const auto& other = cast<llvm::CallBase>(right);
    return call->getFunctionType() == other.getFunctionType() &&
           (!call->isInlineAsm() || call->getCalledOperand() == other.getCalledOperand());
  }
  const auto* pad = dyn_cast<llvm::LandingPadInst>(&left);
  return pad == nullptr || pad->isCleanup() == cast<llvm::LandingPadInst>(right).isCleanup();
}

}  // namespace

llvm::StringRef Comparison::Difference(const llvm::Instruction& left,
                                       const llvm::Instruction& right) {
  if (!SameOperation(left, right)) return "an operation";
  if (!left.hasSameSubclassOptionalData(&right)) return "an instruction's flags";
  return SameAttachments(left, right) ? "" : "metadata, such as the types that may alias";
}

bool Comparison::Pair(const void* left, const void* right) {
  return rights_.try_emplace(left, right).first->second == right &&
         lefts_.try_emplace(right, left).first->second == left;
}

bool Comparison::SameAttachments(const llvm::Instruction& left, const llvm::Instruction& right) {
  const auto lefts = Attachments(left);
  const auto rights = Attachments(right);
  return std::ranges::equal(lefts, rights, [&](const auto& one, const auto& other) {
    // The place of an asm statement in its source has no fixed kind.
    return one.first == other.first &&
           (one.second == left.getMetadata("srcloc") || SameMetadata(one.second, other.second));
  });
}

// Distinct nodes, such as loops and alias scopes, are equal if they are used alike.
bool Comparison::SameMetadata(const llvm::Metadata* left, const llvm::Metadata* right) {
  if (llvm::isa_and_present<llvm::DILocation>(left)) {
    return llvm::isa_and_present<llvm::DILocation>(right);
  }
  const auto* one = llvm::dyn_cast_if_present<llvm::MDTuple>(left);
  const auto* other = llvm::dyn_cast_if_present<llvm::MDTuple>(right);
  if (one == nullptr || other == nullptr) return left == right;
  if (one->isDistinct() != other->isDistinct()) return false;
  const bool seen = rights_.contains(one);
  if (!Pair(one, other)) return false;
  return seen || std::ranges::equal(one->operands(), other->operands(),
                                    [&](const llvm::MDOperand& a, const llvm::MDOperand& b) {
                                      return SameMetadata(a.get(), b.get());
                                    });
}

}  // namespace optgym
