#include "service/backends/llvm/emit/independence.h"

#include <array>

#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

namespace optgym {
namespace {

// The printer collects what these need from all functions, and emits it at the end.
constexpr std::array kCollected = {"llvm.hwasan.",
                                   "llvm.ptrauth.",
                                   "llvm.experimental.stackmap",
                                   "llvm.experimental.patchpoint",
                                   "llvm.experimental.gc.",
                                   "llvm.localescape"};

// A directive or a named label can reach beyond its function.
bool HasDirective(const llvm::CallBase& call) {
  const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
  return assembly != nullptr &&
         assembly->getAsmString().find_first_of(".:=") != llvm::StringRef::npos;
}

// CodeGenPrepare does so on some targets, and later functions then see it.
bool MayAlignAGlobal(const llvm::CallBase& call, const llvm::TargetMachine& machine) {
  const llvm::Triple& triple = machine.getTargetTriple();
  if (!(triple.isARM() || triple.isThumb()) || !llvm::isa<llvm::MemIntrinsic>(call)) return false;
  unsigned least_size = 0;
  llvm::Align wanted;
  const llvm::TargetLowering& lowering =
      *machine.getSubtargetImpl(*call.getFunction())->getTargetLowering();
  if (!lowering.shouldAlignPointerArgs(
          const_cast<llvm::CallInst*>(llvm::cast<llvm::CallInst>(&call)), least_size, wanted))
    return false;
  return llvm::any_of(call.args(), [&](const llvm::Use& argument) {
    const auto* global =
        llvm::dyn_cast<llvm::GlobalVariable>(argument->stripInBoundsConstantOffsets());
    return global != nullptr && global->canIncreaseAlignment() &&
           global->getPointerAlignment(call.getDataLayout()) < wanted;
  });
}

std::optional<std::string> WhyEntangled(const llvm::Function& function,
                                        const llvm::TargetMachine& machine) {
  const auto is_collected = [&](const char* start) {
    return function.getName().starts_with(start);
  };
  if (llvm::any_of(kCollected, is_collected) || function.hasGC() ||
      function.hasFnAttribute("split-stack") || function.hasFnAttribute("ptrauth-calls") ||
      function.hasFnAttribute(llvm::Attribute::SanitizeMemTag)) {
    return "the code generator collects tables or stubs for " + function.getName().str();
  }
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr) continue;
    if (HasDirective(*call))
      return "the assembly code in " + function.getName().str() + " may have directives or labels";
    if (MayAlignAGlobal(*call, machine))
      return "compiling " + function.getName().str() + " may align a variable further";
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> WhyNoSum(const llvm::Module& module, const llvm::TargetMachine& machine,
                                    bool outlines) {
  const auto is_outlined = [](const llvm::Function& each) {
    return !each.isDeclaration() && each.hasMinSize();
  };
  if (outlines && llvm::any_of(module, is_outlined))
    return "the machine outliner shares code between functions";
  if (machine.Options.EnableIPRA) return "registers are allocated across functions";
  if (!module.debug_compile_units().empty()) return "it has debug info";
  if (!module.getModuleInlineAsm().empty()) return "it has assembly code outside its functions";
  if (machine.getCodeModel() == llvm::CodeModel::Large) return "it has the large code model";
  for (const llvm::Function& function : module) {
    if (std::optional<std::string> why = WhyEntangled(function, machine)) return why;
  }
  return std::nullopt;
}

}  // namespace optgym
