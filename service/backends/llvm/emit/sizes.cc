#include "service/backends/llvm/emit/sizes.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "service/backends/llvm/emit/footprint_recorder.h"
#include "service/backends/llvm/emit/function_keys.h"
#include "service/backends/llvm/emit/independence.h"
#include "service/base/hash.h"

namespace optgym {
namespace {

// Adds the functions that use `constant`.
void FindUsers(const llvm::Constant& constant, llvm::DenseSet<const llvm::Function*>& functions) {
  for (const llvm::User* user : constant.users()) {
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user)) {
      functions.insert(instruction->getFunction());
    } else if (!llvm::isa<llvm::GlobalValue>(user)) {
      FindUsers(*llvm::cast<llvm::Constant>(user), functions);
    }
  }
}

// One run of the code generator that leaves known functions out. It borrows the module, the
// settings and the table.
class SparingRun final : public EmitWatcher {
 public:
  SparingRun(llvm::Module& module, const CodeSettings& code, SharedTable* known)
      : module_(module), code_(code), known_(known), aside_("aside", module.getContext()) {}

  void Begin(llvm::AsmPrinter& printer, const FunctionSettings& settings, bool outlines) override {
    if (!module_.getTargetTriple().isOSBinFormatELF()) {
      why_whole_ = "its object is no ELF file";
      return;
    }
    recorder_.emplace(printer, module_);
    for (llvm::Function& function : module_) {
      if (function.isDeclarationForLinker()) continue;
      places_[&function] = functions_.size();
      functions_.push_back({&function, function.getName().str()});
    }
    for (const llvm::GlobalVariable& variable : module_.globals())
      alignments_[&variable] = variable.getAlign();
    why_whole_ = known_ == nullptr ? "shortcuts are off" : WhyNoSum(module_, printer.TM, outlines);
    if (!why_whole_) SetKnownAside(settings);
    RepeatFrom(0);
  }

  void Printed(llvm::MachineFunction& function) override {
    if (!recorder_) return;
    Recording recording = recorder_->Record(function);
    const auto place = places_.find(&function.getFunction());
    // It was made for other functions, such as a thunk, and nothing says for which.
    made_functions_ |= place == places_.end();
    if (place == places_.end()) return;
    functions_[place->second].recording = std::move(recording);
    RepeatFrom(place->second + 1);
  }

  void End() override {
    llvm::DenseSet<const llvm::Function*> makers;
    for (const llvm::GlobalVariable& variable : module_.globals()) {
      const auto before = alignments_.find(&variable);
      if (before != alignments_.end()) {
        realigned_ |= before->second != variable.getAlign();
      } else if (!variable.isDeclaration()) {
        FindUsers(variable, makers);
      }
    }
    for (Entry& entry : functions_) {
      if (entry.recording && makers.contains(entry.function)) entry.recording->repeatable = false;
    }
    module_.getFunctionList().splice(module_.end(), aside_.getFunctionList());
  }

  Result<Sizes> Conclude(const std::string& object) {
    OPTGYM_ASSIGN(const ObjectParts parts, ObjectParts::Of(object));
    Sizes sizes;
    ObjectSizes spared;
    std::vector<Frame> frames;
    size_t compiled = 0;
    for (Entry& entry : functions_) {
      if (entry.known) {
        spared.text += entry.known->own_text;
        spared.data += entry.known->own_data;
        if (entry.known->frame) frames.push_back(*entry.known->frame);
        sizes.functions[entry.name] = *std::move(entry.known);
      } else if (std::optional<Recording>& made = entry.recording) {
        ++compiled;
        made->Complete(parts);
        if (entry.key && made->repeatable && !made_functions_ && !realigned_)
          known_->Put(*entry.key, wire::Encode(made->footprint));
        sizes.functions[entry.name] = std::move(made->footprint);
      }
    }
    if (!recorder_) {
      for (const auto& symbol : parts.symbols) {
        Footprint& footprint = sizes.functions[symbol.first().str()];
        footprint.code = footprint.own_text = symbol.second.bytes;
      }
    }
    if (realigned_ && compiled < sizes.functions.size()) {
      return Error{Code::kInternal, "SHORTCUT_WRONG",
                   "the code generator has aligned a variable further, so the size is no sum over "
                   "functions; this is a fault of optgym, which the option shortcuts=off avoids"};
    }
    const ObjectSizes real = parts.With(frames);
    sizes.total = {real.text + spared.text, real.data + spared.data};
    sizes.method = why_whole_ ? "compiled the whole module, because " + *why_whole_
                              : "compiled " + std::to_string(compiled) + " of " +
                                    std::to_string(sizes.functions.size()) + " functions";
    return sizes;
  }

 private:
  struct Entry {
    llvm::Function* function;
    std::string name;
    std::optional<uint64_t> key;
    std::optional<Footprint> known;
    std::optional<Recording> recording;
  };

  // They go to a module like their own, so that they stay definitions to the functions that use
  // them.
  void SetKnownAside(const FunctionSettings& settings) {
    const std::optional<FunctionKeys> keys = KeysOfFunctions(module_);
    if (!keys) {
      why_whole_ = "it has a type with no name, or a trace of debug info";
      return;
    }
    aside_.setDataLayout(module_.getDataLayout());
    aside_.setTargetTriple(module_.getTargetTriple());
    if (const llvm::NamedMDNode* flags = module_.getModuleFlagsMetadata()) {
      for (const llvm::MDNode* flag : flags->operands())
        aside_.addModuleFlag(const_cast<llvm::MDNode*>(flag));
    }
    const llvm::TargetLibraryInfoImpl library(module_.getTargetTriple());
    // The rest of CodeSettings is the same in all that share the table.
    const uint64_t layout =
        HashOf(uint64_t{code_.flags.function_sections}, uint64_t{code_.flags.data_sections});
    for (Entry& entry : functions_) {
      llvm::Function& function = *entry.function;
      // The code generator looks for functions of the run-time libraries by their names.
      if (llvm::LibFunc ignored{};
          entry.name.starts_with("__stack_chk") || library.getLibFunc(entry.name, ignored))
        continue;
      entry.key = HashOf(keys->at(&function), settings.HashFor(entry.name), layout,
                         uint64_t{recorder_->code_is_movable()});
      if (const std::optional<std::string> bytes = known_->Find(*entry.key))
        entry.known = wire::Decode<Footprint>(*bytes);
      if (entry.known)
        aside_.getFunctionList().splice(aside_.end(), module_.getFunctionList(),
                                        function.getIterator());
    }
  }

  // Stands in for the known functions up to the next one that is printed.
  void RepeatFrom(size_t place) {
    for (; place < functions_.size() && functions_[place].known; ++place)
      recorder_->Repeat(*functions_[place].function, *functions_[place].known);
  }

  llvm::Module& module_;
  const CodeSettings& code_;
  SharedTable* const known_;
  llvm::Module aside_;
  std::optional<FootprintRecorder> recorder_;
  std::vector<Entry> functions_;  // In the module's order.
  llvm::DenseMap<const llvm::Function*, size_t> places_;
  llvm::DenseMap<const llvm::GlobalVariable*, llvm::MaybeAlign> alignments_;
  std::optional<std::string> why_whole_;
  bool made_functions_ = false;
  bool realigned_ = false;
};

}  // namespace

Result<Sizes> MeasureSizes(llvm::Module& module, const CodeSettings& code, SharedTable* known) {
  SparingRun run(module, code, known);
  OPTGYM_ASSIGN(const std::string object,
                Emit(module, code, llvm::CodeGenFileType::ObjectFile, &run));
  return run.Conclude(object);
}

}  // namespace optgym
