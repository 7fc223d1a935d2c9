#include "service/backends/llvm/observations/codegen.h"

#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Object/ObjectFile.h"
#include "service/backends/llvm/ir/diagnostics.h"
#include "service/backends/llvm/ir/stock_passes.h"
#include "service/env/compilation_session.h"
#include "service/env/no_new_files.h"

namespace optgym {
namespace {

Error Failed(const std::string& why) {
  return {Code::kFailedPrecondition, "CODEGEN_FAILED", "code generation failed: " + why};
}

}  // namespace

Result<std::string> Emit(llvm::Module& module, llvm::TargetMachine& machine,
                         const CodePasses& add) {
  SetActivity("code generation");
  const llvm::Triple& triple = machine.getTargetTriple();
  module.setTargetTriple(triple);
  if (module.getDataLayoutStr().empty()) module.setDataLayout(machine.createDataLayout());
  llvm::SmallVector<char, 0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  {
    llvm::legacy::PassManager passes;
    passes.add(llvm::createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
    passes.add(new llvm::TargetLibraryInfoWrapperPass(triple));
    passes.add(new llvm::RuntimeLibraryInfoWrapper(triple));  // Or calls of memcpy silently vanish.
    if (!add(passes, stream)) return Failed("the target can't emit this kind of file");
    passes.run(module);
  }
  if (const std::string error = TakeError(module.getContext()); !error.empty())
    return Failed(error);
  return std::string(bytes.begin(), bytes.end());
}

Result<std::string> Emit(llvm::Module& module, const CodeSettings& settings,
                         llvm::CodeGenFileType type) {
  const NoNewFiles guard;
  OPTGYM_ASSIGN(const auto machine, ClangMachine(module, settings));
  return Emit(module, *machine,
              [&](llvm::legacy::PassManager& passes, llvm::raw_pwrite_stream& out) {
                return !machine->addPassesToEmitFile(passes, out, nullptr, type);
              });
}

Result<std::string> FinishWithNotes(llvm::Module& module, const CodeSettings& settings) {
  const llvm::stable_hash before = llvm::StructuralHash(module, /*DetailedHash=*/true);
  OPTGYM_TRY(RunFinishingPasses(module));
  std::string notes;
  if (llvm::StructuralHash(module, /*DetailedHash=*/true) != before) {
    notes += "the finishing passes change the module before its code is generated\n";
  }
  if (!settings.position_independent) {
    notes += "the program is not position-independent, and is compiled and linked so\n";
  }
  if (settings.flags.function_sections || settings.flags.data_sections) {
    notes += "the program's flags give functions or data sections of their own\n";
  }
  if (settings.flags.fuse_floats) {
    notes += "the program's flags let the code generator fuse floating-point operations\n";
  }
  return notes;
}

Result<ObjectSizes> MeasureObject(const std::string& object) {
  auto file = llvm::object::ObjectFile::createObjectFile({object, "object"});
  if (!file) return Failed(llvm::toString(file.takeError()));
  ObjectSizes sizes;
  for (const llvm::object::SectionRef& section : (*file)->sections()) {
    const auto size = static_cast<int64_t>(section.getSize());
    if (section.isBerkeleyText()) {
      sizes.text += size;
    } else if (section.isBerkeleyData()) {
      sizes.data += size;
    }
  }
  return sizes;
}

}  // namespace optgym
