#include "service/llvm/observations/codegen.h"

#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Object/ObjectFile.h"
#include "service/env/compilation_session.h"
#include "service/env/no_new_files.h"
#include "service/llvm/ir/diagnostics.h"
#include "service/llvm/ir/target.h"

namespace optgym {
namespace {

Error Failed(const std::string& why) {
  return {Code::kFailedPrecondition, "CODEGEN_FAILED", "code generation failed: " + why};
}

}  // namespace

void KeepAlwaysInlined(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.hasAvailableExternallyLinkage() && !function.use_empty() &&
        function.hasFnAttribute(llvm::Attribute::AlwaysInline)) {
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  }
}

Result<std::string> Emit(llvm::Module& module, llvm::TargetMachine& machine,
                         const CodePasses& add) {
  SetActivity("code generation");
  const llvm::Triple& triple = machine.getTargetTriple();
  module.setTargetTriple(triple);
  if (module.getDataLayoutStr().empty()) module.setDataLayout(machine.createDataLayout());
  KeepAlwaysInlined(module);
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

Result<std::string> Emit(llvm::Module& module, const std::string& level,
                         llvm::CodeGenFileType type) {
  const NoNewFiles guard;
  OPTGYM_ASSIGN(const auto machine, ClangMachine(module, level));
  return Emit(module, *machine,
              [&](llvm::legacy::PassManager& passes, llvm::raw_pwrite_stream& out) {
                return !machine->addPassesToEmitFile(passes, out, nullptr, type);
              });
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
