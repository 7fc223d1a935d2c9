#include "service/backends/llvm/emit/emit.h"

#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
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

// Calls a function for the module, and changes nothing itself.
class ModuleHook final : public llvm::ModulePass {
 public:
  explicit ModuleHook(std::function<void()> call) : ModulePass(id), call_(std::move(call)) {}

  llvm::StringRef getPassName() const override { return "optgym's hook for a module"; }
  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override { usage.setPreservesAll(); }
  bool runOnModule(llvm::Module& /*module*/) override {
    call_();
    return false;
  }

 private:
  static inline char id = 0;
  const std::function<void()> call_;
};

class PrintedHook final : public llvm::MachineFunctionPass {
 public:
  explicit PrintedHook(EmitWatcher& watcher) : MachineFunctionPass(id), watcher_(watcher) {}

  llvm::StringRef getPassName() const override { return "optgym's hook for a function"; }
  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }
  bool runOnMachineFunction(llvm::MachineFunction& function) override {
    watcher_.Printed(function);
    return false;
  }

 private:
  static inline char id = 0;
  EmitWatcher& watcher_;
};

// LLVM's pass manager, which adds our passes to those that a target gives it. It borrows the
// settings and the watcher, which may be null.
class WatchedPasses final : public llvm::legacy::PassManager {
 public:
  WatchedPasses(FunctionSettings& settings, EmitWatcher* watcher)
      : settings_(settings), watcher_(watcher) {}

  void add(llvm::Pass* pass) override {
    if (pass->getAsImmutablePass() != nullptr) {
      PassManager::add(pass);
      return;
    }
    if (!std::exchange(begun_, true) && watcher_ != nullptr) {
      PassManager::add(
          new ModuleHook([this] { watcher_->Begin(*printer_, settings_, outlines_); }));
    }
    outlines_ |= pass->getPassName() == "Machine Outliner";
    auto* printer = dynamic_cast<llvm::AsmPrinter*>(pass);
    // A module pass, or a module's analysis that an IR pass needs, starts the functions over.
    const bool may_restart = pass->getPassKind() == llvm::PT_Module ||
                             (pass->getPassKind() == llvm::PT_Function &&
                              dynamic_cast<llvm::MachineFunctionPass*>(pass) == nullptr);
    PassManager::add(pass);
    if (may_restart && settings_.isEnabled()) PassManager::add(settings_.NewSwitch());
    if (printer == nullptr || watcher_ == nullptr) return;
    printer_ = printer;
    PassManager::add(new PrintedHook(*watcher_));
  }

  void AddEnd() {
    if (watcher_ != nullptr) PassManager::add(new ModuleHook([this] { watcher_->End(); }));
  }

 private:
  FunctionSettings& settings_;
  EmitWatcher* const watcher_;
  llvm::AsmPrinter* printer_ = nullptr;
  bool begun_ = false;
  bool outlines_ = false;
};

Result<std::string> RunCodePasses(llvm::Module& module, llvm::TargetMachine& machine,
                                  std::unique_ptr<llvm::legacy::PassManager> passes,
                                  const CodePasses& add) {
  SetActivity("code generation");
  const llvm::Triple& triple = machine.getTargetTriple();
  module.setTargetTriple(triple);
  if (module.getDataLayoutStr().empty()) module.setDataLayout(machine.createDataLayout());
  llvm::SmallVector<char, 0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  passes->add(llvm::createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
  passes->add(new llvm::TargetLibraryInfoWrapperPass(triple));
  passes->add(new llvm::RuntimeLibraryInfoWrapper(triple));  // Or calls of memcpy silently vanish.
  const bool added = add(*passes, stream);
  if (added) passes->run(module);
  passes.reset();  // Its printer has the stream.
  if (!added) return Failed("the target can't emit this kind of file");
  if (const std::string error = TakeError(module.getContext()); !error.empty())
    return Failed(error);
  return std::string(bytes.begin(), bytes.end());
}

}  // namespace

Result<std::string> Emit(llvm::Module& module, llvm::TargetMachine& machine,
                         const CodePasses& add) {
  return RunCodePasses(module, machine, std::make_unique<llvm::legacy::PassManager>(), add);
}

Result<std::string> Emit(llvm::Module& module, const CodeSettings& settings,
                         llvm::CodeGenFileType type, EmitWatcher* watcher) {
  const NoNewFiles guard;
  FunctionSettings by_function(settings, module.getContext());
  OPTGYM_ASSIGN(const auto machine, ClangMachine(module, settings));
  // A subtarget reads settings as it is made, and then serves all functions that are like this one.
  for (const llvm::Function& function : module) {
    if (by_function.isEnabled() && !function.isDeclaration()) machine->getSubtargetImpl(function);
  }
  auto owned = std::make_unique<WatchedPasses>(by_function, watcher);
  WatchedPasses& watched = *owned;
  return RunCodePasses(module, *machine, std::move(owned),
                       [&](llvm::legacy::PassManager& passes, llvm::raw_pwrite_stream& out) {
                         if (machine->addPassesToEmitFile(passes, out, nullptr, type)) return false;
                         watched.AddEnd();
                         return true;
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
