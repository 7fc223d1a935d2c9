#include "service/backends/llvm/ir/load.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "service/backends/llvm/ir/diagnostics.h"
#include "service/backends/llvm/ir/inline_definitions.h"
#include "service/backends/llvm/ir/stock_passes.h"
#include "service/base/names.h"

namespace optgym {
namespace {

Error BadProgram(const std::string& message) {
  return {Code::kInvalidArgument, "BAD_PROGRAM",
          llvm::StringRef(message).take_front(2000).trim().str()};
}

// Like `opt`, gives a module that names a target but no data layout the target's layout.
std::optional<std::string> InferDataLayout(llvm::StringRef triple, llvm::StringRef layout) {
  if (triple.empty() || !layout.empty()) return std::nullopt;
  auto machine = OptMachine(llvm::Triple(triple));
  if (!machine.ok()) return std::nullopt;
  return (*machine)->createDataLayout().getStringRepresentation();
}

Result<std::unique_ptr<llvm::Module>> Parse(const Program::File& file, llvm::LLVMContext& context) {
  SetActivity(file.name);
  auto buffer = llvm::MemoryBuffer::getFile(file.path);
  if (!buffer) {
    return Error{Code::kNotFound, "UNKNOWN_BENCHMARK",
                 "can't read " + Quote(file.name) + ": " + buffer.getError().message()};
  }
  llvm::StringRef bytes = (*buffer)->getBuffer();
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    return BadProgram(file.name + " is UTF-16; save it as UTF-8");
  }
  bytes.consume_front("\xEF\xBB\xBF");
  if (bytes.empty()) return BadProgram(file.name + " is empty");
  if (llvm::StringRef(file.name).ends_with_insensitive(".bc") &&
      llvm::identify_magic(bytes) != llvm::file_magic::bitcode) {
    return BadProgram(file.name + " is not LLVM bitcode; IR text needs the ending .ll");
  }
  llvm::SMDiagnostic diagnostic;
  std::unique_ptr<llvm::Module> module = llvm::parseIR({bytes, file.name}, diagnostic, context,
                                                       llvm::ParserCallbacks(InferDataLayout));
  std::string message;
  llvm::raw_string_ostream stream(message);
  if (!module) {
    diagnostic.print(nullptr, stream, /*ShowColors=*/false);
    return BadProgram(message);
  }
  if (llvm::verifyModule(*module, &stream)) {
    return BadProgram(file.name + " is not valid IR: " + message);
  }
  return module;
}

// -mcpu and -mthumb choose between Arm's two instruction sets, whichever the triple names.
bool IsSameTarget(const llvm::Triple& a, const llvm::Triple& b) {
  const auto arch = [](const llvm::Triple& triple) {
    return triple.getArch() == llvm::Triple::thumb ? llvm::Triple::arm : triple.getArch();
  };
  return arch(a) == arch(b) && (a.getOS() == b.getOS() || (a.isOSWASI() && b.isOSWASI()));
}

Status SetTarget(llvm::Module& module, const std::string& target) {
  if (target.empty()) return {};
  const llvm::Triple wanted(llvm::Triple::normalize(target));
  const llvm::Triple& own = module.getTargetTriple();
  if (own.empty()) {
    OPTGYM_ASSIGN(const auto machine, OptMachine(wanted));
    module.setTargetTriple(wanted);
    if (module.getDataLayoutStr().empty()) module.setDataLayout(machine->createDataLayout());
  } else if (!IsSameTarget(own, wanted)) {
    return Error{Code::kInvalidArgument, "BAD_TARGET",
                 "the program is IR for " + own.str() + ", and can't be compiled for " +
                     Quote(target) + "; leave the option out, or add the program as source"};
  }
  return {};
}

void Strip(llvm::Module& module) {
  llvm::StripDebugInfo(module);
  while (!module.named_metadata_empty()) module.eraseNamedMetadata(&*module.named_metadata_begin());
  module.setSourceFileName("-");
}

// clang marks position-independent code with a module flag. IR from elsewhere has none of its
// flags, and shows that it is not by taking other modules' symbols for local.
bool IsPositionIndependent(const llvm::Module& module) {
  if (module.getPICLevel() != llvm::PICLevel::NotPIC) return true;
  return module.getModuleFlag("wchar_size") == nullptr &&
         llvm::none_of(module.global_values(), [](const llvm::GlobalValue& global) {
           return global.isDeclaration() && global.isDSOLocal() && global.hasDefaultVisibility();
         });
}

// IR doesn't say what language it came from.
bool UsesCxxRuntime(const Program& program, const llvm::Module& module) {
  const auto is_cxx = [](const Program::File& file) {
    return LanguageOf(file.name) == Language::kCxx;
  };
  const auto is_mangled = [](const llvm::GlobalValue& global) {
    const llvm::StringRef name = global.getName();
    return name.starts_with("_Z") || name.starts_with("__cxa_") || name.starts_with("__gxx_");
  };
  return llvm::any_of(program.files, is_cxx) || llvm::any_of(module.global_values(), is_mangled);
}

Processor ProcessorOf(const llvm::Module& module) {
  Processor processor{module.getTargetTriple().str()};
  for (const llvm::Function& function : module) {
    if (processor.features.empty())
      processor.features = function.getFnAttribute("target-features").getValueAsString();
  }
  if (const auto* abi = llvm::dyn_cast_or_null<llvm::MDString>(module.getModuleFlag("target-abi")))
    processor.abi = abi->getString();
  return processor;
}

// Whether it is a whole program as a linker has resolved it, with that linker's command line.
bool IsResolved(const Program& program) {
  return llvm::is_contained(program.link, "-nostdlib") &&
         LanguageOf(program.files.front().name) == Language::kIr;
}

void ReadCodeSettings(const Program& program, const llvm::Module& module, CodeSettings& code) {
  // Files with different flags are one module, so the first file's hold for all.
  if (program.all_prepared()) code.flags = CodegenFlags::Of(program.files.front().flags);
  const llvm::Function* main = module.getFunction("main");
  if (main == nullptr && module.getTargetTriple().isWasm())
    main = module.getFunction(
        module.getFunction("__main_argc_argv") != nullptr ? "__main_argc_argv" : "__original_main");
  code.link = {.libraries = program.libraries,
               .flags = program.link,
               .cxx = UsesCxxRuntime(program, module),
               .complete = program.runs,
               .has_main = main != nullptr && !main->isDeclaration(),
               .for_host = IsForHost(module.getTargetTriple()),
               .processor = ProcessorOf(module)};
  code.position_independent = IsPositionIndependent(module);
  if (IsResolved(program)) {  // As lld generates code.
    code.position_independent = code.link.Has("-pie") || code.link.Has("-shared");
    code.flags.function_sections = code.flags.data_sections = true;
  }
  code.link.position_independent = code.position_independent;
}

bool HasOpeningWork(const llvm::Function& function) {
  return function.isPresplitCoroutine() || function.hasFnAttribute("instrument-function-entry") ||
         function.hasFnAttribute("instrument-function-exit");
}

Status Open(llvm::Module& module, bool for_build) {
  if (llvm::any_of(module, HasOpeningWork)) OPTGYM_TRY(RunOpeningPasses(module));
  if (for_build) {  // clang starts every optimising pipeline with it. It acts only on debug info.
    llvm::ModuleAnalysisManager unused;
    llvm::AssignmentTrackingPass().run(module, unused);
  }
  return {};
}

void AllowOptimisation(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!function.hasOptNone()) continue;
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
    function.removeFnAttr(llvm::Attribute::NoInline);
  }
}

Result<std::unique_ptr<llvm::Module>> Link(const Program& program, llvm::LLVMContext& context) {
  KeepErrors(context);
  std::unique_ptr<llvm::Module> module;
  std::optional<llvm::Linker> linker;
  for (const Program::File& file : program.files) {
    OPTGYM_ASSIGN(std::unique_ptr<llvm::Module> part, Parse(file, context));
    if (!module) {
      module = std::move(part);
      continue;
    }
    const llvm::Triple& ours = module->getTargetTriple();
    const llvm::Triple& theirs = part->getTargetTriple();
    if (!ours.empty() && !theirs.empty() && ours.getArch() != theirs.getArch()) {
      return BadProgram("can't link " + file.name + ": it is for " + theirs.str() +
                        ", and the files before it for " + ours.str());
    }
    if (!linker) linker.emplace(*module);
    if (linker->linkInModule(std::move(part))) {
      return BadProgram("can't link " + file.name + ": " + TakeError(context));
    }
  }
  return module;
}

}  // namespace

Result<LoadedProgram> LoadProgram(const Program& program, const Options& options,
                                  llvm::LLVMContext& context, Opening opening) {
  const auto option = [&](const char* name) {
    return options.contains(name) ? options.at(name) : "";
  };
  LoadedProgram loaded{.code = {option("level")}};
  if (option(kBaselineOption).empty()) {
    OPTGYM_ASSIGN(loaded.code.settings,
                  ReadSettings(option(kSettingsOption), option(kExperimentalOption) == "true"));
  }
  // A flag that this program lacks is for a part of clang that it does not replace. A linker has
  // such flags for its code generator too.
  if (program.for_build)
    OPTGYM_TRY(PinUsersFlags(program.files.front().flags, /*must_know=*/IsResolved(program)));
  PutInForce(loaded.code.settings);
  std::string bitcode;
  {
    llvm::LLVMContext first_context;
    OPTGYM_ASSIGN(const auto module, Link(program, first_context));
    OPTGYM_TRY(SetTarget(*module, option("target")));
    ReadCodeSettings(program, *module, loaded.code);
    if (option("strip") == "true") Strip(*module);
    const bool as_built = program.for_build || IsResolved(program);
    if (!as_built && (!program.all_prepared() || option(kExperimentalOption) == "true")) {
      AllowOptimisation(*module);
    } else if (option(kBaselineOption).empty() || option(kBaselineOption) == "O0") {
      OPTGYM_TRY(KeepInlineDefinitions(*module, option("level")));
    }
    if (opening == Opening::kRun) OPTGYM_TRY(Open(*module, program.for_build));
    bitcode = WriteBitcode(*module);
  }
  // Stock `opt` reads so: it keeps one node of debug info for each C++ type. clang does not.
  if (!program.for_build) context.enableDebugTypeODRUniquing();
  // Going through bitcode drops local names, which can't be discarded while text is parsed.
  OPTGYM_ASSIGN(loaded.module, ReadBitcode(bitcode, context));
  return loaded;
}

Result<std::unique_ptr<llvm::Module>> ReadBitcode(const std::string& bitcode,
                                                  llvm::LLVMContext& context) {
  context.setDiscardValueNames(true);
  KeepErrors(context);
  auto module = llvm::parseBitcodeFile({bitcode, "-"}, context);
  if (!module) return BadProgram(llvm::toString(module.takeError()));
  return std::move(*module);
}

std::string WriteBitcode(const llvm::Module& module) {
  // Without a symbol table: building one would run the module's inline assembly.
  llvm::SmallVector<char, 0> bytes;
  llvm::BitcodeWriter writer(bytes);
  writer.writeModule(module, /*ShouldPreserveUseListOrder=*/true);
  writer.writeStrtab();
  return {bytes.begin(), bytes.end()};
}

}  // namespace optgym
