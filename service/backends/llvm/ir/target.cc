#include "service/backends/llvm/ir/target.h"

#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "service/base/names.h"

namespace optgym {
namespace {

Result<const llvm::Target*> FindTarget(const llvm::Triple& triple) {
  std::string ignored;
  if (const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, ignored)) {
    return target;
  }
  return Error{Code::kInvalidArgument, "BAD_TARGET",
               "target " + Quote(triple.str()) +
                   " is not built in; use x86-64, AArch64, Arm, RISC-V or WebAssembly"};
}

llvm::CodeGenOptLevel CodeGenLevel(std::string_view level) {
  if (level == "O1") return llvm::CodeGenOptLevel::Less;
  return level == "O3" ? llvm::CodeGenOptLevel::Aggressive : llvm::CodeGenOptLevel::Default;
}

}  // namespace

void InitializeTargets() {
#define OPTGYM_INITIALIZE(Name)         \
  LLVMInitialize##Name##TargetInfo();   \
  LLVMInitialize##Name##Target();       \
  LLVMInitialize##Name##TargetMC();     \
  LLVMInitialize##Name##AsmPrinter();   \
  LLVMInitialize##Name##Disassembler(); \
  LLVMInitialize##Name##AsmParser()
  OPTGYM_INITIALIZE(X86);
  OPTGYM_INITIALIZE(AArch64);
  OPTGYM_INITIALIZE(ARM);
  OPTGYM_INITIALIZE(RISCV);
  OPTGYM_INITIALIZE(WebAssembly);
#undef OPTGYM_INITIALIZE
}

Result<std::unique_ptr<llvm::TargetMachine>> OptMachine(const llvm::Triple& triple) {
  OPTGYM_ASSIGN(const llvm::Target* target, FindTarget(triple));
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, "", "", {}, std::nullopt, std::nullopt, llvm::CodeGenOptLevel::None));
}

Result<std::unique_ptr<llvm::TargetMachine>> OptMachine(const llvm::Module& module) {
  if (module.getTargetTriple().empty()) return std::unique_ptr<llvm::TargetMachine>();
  return OptMachine(module.getTargetTriple());
}

Result<std::unique_ptr<llvm::TargetMachine>> ClangMachine(const llvm::Module& module,
                                                          const CodeSettings& settings) {
  const CodegenFlags& flags = settings.flags;
  const llvm::Triple triple = module.getTargetTriple().empty()
                                  ? llvm::Triple(llvm::sys::getDefaultTargetTriple())
                                  : module.getTargetTriple();
  OPTGYM_ASSIGN(const llvm::Target* target, FindTarget(triple));
  llvm::TargetOptions options;
  options.UseInitArray = true;
  options.EmitAddrsig = flags.address_significance;
  options.EmitCallSiteInfo = flags.call_site_info;
  options.AllowFPOpFusion = flags.fuse_floats ? llvm::FPOpFusion::Fast : llvm::FPOpFusion::Standard;
  options.FunctionSections = flags.function_sections;
  options.DataSections = flags.data_sections;
  options.EnableTLSDESC = flags.tls_descriptors;
  options.MCOptions.AsmVerbose = true;
  if (const auto* abi =
          llvm::dyn_cast_or_null<llvm::MDString>(module.getModuleFlag("target-abi"))) {
    options.MCOptions.ABIName = abi->getString();
  }
  // clang gives the machine the features that it gives each function.
  llvm::StringRef cpu = flags.cpu;
  llvm::StringRef features = flags.features;
  if (triple.isRISCV() && cpu.empty()) {
    cpu = triple.isRISCV64() ? "generic-rv64" : "generic-rv32";
    for (const llvm::Function& function : module) {
      if (features.empty())
        features = function.getFnAttribute("target-features").getValueAsString();
    }
  }
  for (const llvm::Function& function : module) {
    if (!cpu.empty() || !(triple.isARM() || triple.isThumb() || triple.isWasm())) break;
    cpu = function.getFnAttribute("target-cpu").getValueAsString();
    features = function.getFnAttribute("target-features").getValueAsString();
  }
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, cpu, features, options,
      settings.position_independent ? llvm::Reloc::PIC_ : llvm::Reloc::Static,
      module.getCodeModel(), CodeGenLevel(settings.level)));
}

}  // namespace optgym
