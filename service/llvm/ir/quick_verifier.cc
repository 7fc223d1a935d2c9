#include "service/llvm/ir/quick_verifier.h"

#include <algorithm>
#include <memory>

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Pass.h"
#include "service/llvm/ir/structure.h"

namespace optgym {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;

Error Invalid(llvm::StringRef report) {
  return {Code::kInternal, "INVALID_IR",
          "it left the IR invalid: " + report.take_front(1000).trim().str()};
}

bool IsPlainIntrinsic(const llvm::Function& callee) {
  switch (callee.getIntrinsicID()) {
    case llvm::Intrinsic::assume:
    case llvm::Intrinsic::expect:
    case llvm::Intrinsic::experimental_noalias_scope_decl:
    case llvm::Intrinsic::lifetime_end:
    case llvm::Intrinsic::lifetime_start:
    case llvm::Intrinsic::memcpy:
    case llvm::Intrinsic::memmove:
    case llvm::Intrinsic::memset:
    case llvm::Intrinsic::trap:
    case llvm::Intrinsic::vaend:
      return true;
    default:  // Arithmetic.
      return callee.isSpeculatable() && callee.doesNotAccessMemory() &&
             !callee.isTargetIntrinsic() && !callee.getName().starts_with("llvm.experimental.");
  }
}

bool IsPlainCall(const llvm::CallBase& call) {
  const auto* callee = dyn_cast<llvm::Function>(call.getCalledOperand());
  return !call.hasOperandBundles() && !call.isMustTailCall() && !call.isInlineAsm() &&
         !call.getAttributes().hasAttrSomewhere(llvm::Attribute::SwiftError) &&
         !call.hasInAllocaArgument() && !call.getType()->isTokenTy() &&
         (callee == nullptr || !callee->isIntrinsic() || IsPlainIntrinsic(*callee));
}

bool IsPlain(const Instruction& instruction) {
  if (instruction.getDebugLoc() || instruction.DebugMarker != nullptr) return false;
  switch (instruction.getOpcode()) {
    case Instruction::Call:
    case Instruction::Invoke:
      return IsPlainCall(llvm::cast<llvm::CallBase>(instruction));
    case Instruction::Alloca:
      return !instruction.isSwiftError();
    case Instruction::CallBr:
    case Instruction::CatchPad:
    case Instruction::CatchRet:
    case Instruction::CatchSwitch:
    case Instruction::CleanupPad:
    case Instruction::CleanupRet:
    case Instruction::IndirectBr:
      return false;
    default:
      return true;
  }
}

bool HasPlainHeader(const llvm::Function& function) {
  return !function.isDeclaration() && function.getSubprogram() == nullptr &&
         !function.hasFnAttribute(llvm::Attribute::Naked) &&
         !function.getAttributes().hasAttrSomewhere(llvm::Attribute::SwiftError) &&
         !function.getEntryBlock().hasAddressTaken();
}

}  // namespace

QuickVerifier::QuickVerifier(const llvm::Module& module, IrHasher& hasher)
    : module_(module),
      hasher_(hasher),
      accepted_(std::clamp<size_t>(module.getInstructionCount() / 64, 16, 1024)) {}

uint64_t QuickVerifier::OfConstant(const llvm::Constant& constant, bool value_matters) {
  if (const auto* function = dyn_cast<llvm::Function>(&constant);
      function != nullptr && !function->isIntrinsic()) {
    return HashOf(hasher_.OfType(function->getFunctionType()),
                  hasher_.OfAttributes(function->getAttributes()));
  }
  if (!value_matters && isa<llvm::ConstantData, llvm::GlobalVariable>(constant)) return 1;
  return hasher_.OfConstant(constant);
}

uint64_t QuickVerifier::OfOperands(const Instruction& instruction) {
  const bool is_intrinsic = isa<llvm::IntrinsicInst>(instruction);
  const bool is_call = isa<llvm::CallBase>(instruction);
  // A later index may choose a field.
  const size_t first_that_matters = is_intrinsic                                ? 0
                                    : isa<llvm::GetElementPtrInst>(instruction) ? 2
                                                                                : SIZE_MAX;
  Hash hash;
  if (isa<llvm::ReturnInst>(instruction))
    hash.Add(hasher_.OfType(instruction.getFunction()->getReturnType()));
  size_t position = 0;
  for (const llvm::Value* operand : instruction.operand_values()) {
    const bool matters = position++ >= first_that_matters;
    uint64_t kind = 1;
    if (const auto* constant = dyn_cast<llvm::Constant>(operand)) {
      kind = OfConstant(*constant, matters);
    } else if (const auto* wrapped = dyn_cast<llvm::MetadataAsValue>(operand)) {
      kind = hasher_.OfArgument(*wrapped->getMetadata());
    } else if (is_call || matters || !isa<Instruction, llvm::Argument>(operand)) {
      kind = isa<Instruction>(operand) && !isa<llvm::AllocaInst>(operand)
                 ? 2
                 : 3 + operand->getValueID();
    }
    hash.Add(HashOf(kind) +
             (isa<llvm::BasicBlock>(operand) ? 0 : hasher_.OfType(operand->getType())));
  }
  return hash.value();
}

bool QuickVerifier::FindNewShapes(const llvm::Function& function, uint64_t header) {
  unknown_.clear();
  if (!HasPlainHeader(function)) return false;
  const auto note = [&](uint64_t shape) {
    if (!accepted_.Contains(shape, shape)) unknown_.push_back(shape);
  };
  note(header);
  const uint64_t* fields = hasher_.fields().data();
  for (const Instruction& instruction : llvm::instructions(function)) {
    if (!IsPlain(instruction)) return false;
    note(HashOf(*fields++, OfOperands(instruction)));
  }
  return true;
}

Status QuickVerifier::Check(const llvm::Function& function, uint64_t header) {
  const bool plain = FindNewShapes(function, header);
  if (plain && unknown_.empty() && HasSoundStructure(function)) return {};
  ++asked_;
  std::string report;
  llvm::raw_string_ostream stream(report);
  if (llvm::verifyFunction(function, &stream)) return Invalid(report);
  if (plain) {
    for (const uint64_t shape : unknown_) accepted_.Insert(shape, shape);
  }
  return {};
}

Status QuickVerifier::CheckGlobals() const {
  auto& module = const_cast<llvm::Module&>(module_);  // NOLINT(*-const-cast): it only reads.
  // Only the legacy pass can leave the bodies out. It tells of a fault only by printing it.
  const uint64_t printed = llvm::errs().tell();
  const std::unique_ptr<llvm::Pass> pass(llvm::createVerifierPass(/*FatalErrors=*/false));
  pass->doInitialization(module);
  pass->doFinalization(module);
  return llvm::errs().tell() == printed ? Status() : CheckAll();
}

Status QuickVerifier::CheckAll() const {
  std::string report;
  llvm::raw_string_ostream stream(report);
  return llvm::verifyModule(module_, &stream) ? Invalid(report) : Status();
}

}  // namespace optgym
