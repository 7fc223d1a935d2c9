#include "service/backends/llvm/observations/registry.h"

#include <algorithm>
#include <ctime>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SHA1.h"
#include "llvm/Support/raw_ostream.h"
#include "service/backends/llvm/emit/emit.h"
#include "service/backends/llvm/ir/call_sites.h"
#include "service/backends/llvm/ir/load.h"
#include "service/backends/llvm/ir/readable_names.h"
#include "service/backends/llvm/ir/stock_passes.h"
#include "service/backends/llvm/ir/target.h"
#include "service/backends/llvm/observations/derived.h"
#include "service/backends/llvm/observations/digests.h"
#include "service/backends/llvm/observations/graphs.h"
#include "service/backends/llvm/observations/instrument.h"
#include "service/backends/llvm/observations/ir2vec.h"
#include "service/backends/llvm/observations/lexed_ir.h"
#include "service/backends/llvm/observations/module_view.h"
#include "service/backends/llvm/observations/programl.h"
#include "service/backends/llvm/observations/sizes.h"

namespace optgym {
namespace {

using enum ObservationType;
using Value = Result<Observation>;

std::string Print(const llvm::Module& module) {
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

Value Ir(ModuleView& view) { return {Print(view.module())}; }
Value IrSha1(ModuleView& view) {
  const auto digest = llvm::SHA1::hash(llvm::arrayRefFromStringRef(Print(view.module())));
  return {llvm::toHex(digest, /*LowerCase=*/true)};
}
Value Bitcode(ModuleView& view) { return {Data{WriteBitcode(view.module())}}; }
Value InstructionCount(ModuleView& view) { return {view.Total().instructions()}; }

template <auto Member>
Value Vector(ModuleView& view) {
  const auto& counts = view.Total().*Member;
  return {Ints::Of({counts.begin(), counts.end()})};
}
template <auto Member>
Value Rows(ModuleView& view) {
  Ints rows{{static_cast<int32_t>(view.module().size()),
             static_cast<int32_t>((Counts().*Member).size())}};
  for (const llvm::Function& function : view.module()) {
    llvm::append_range(rows.values, view.CountsOf(function).*Member);
  }
  return {std::move(rows)};
}
Value Names(ModuleView& view) { return {llvm::join(FunctionNames(view.module()), "\n")}; }

Value Titles(ModuleView& view) { return {ReadableNames(FunctionNames(view.module()))}; }

Value Programl(ModuleView& view) {
  Graph graph = ToArrays(ProgramGraph::Of(view.module()));
  graph.names = FunctionNames(view.module());
  return {std::move(graph)};
}
Value ProgramlJson(ModuleView& view) {
  return {ToJson(ProgramGraph::Of(view.module()), view.module())};
}
Value LexedIr(ModuleView& view) {
  return {LexToJson(Print(view.module()), view.module().getContext())};
}

template <auto Embed>
Value Embedding(ModuleView& view) {
  OPTGYM_ASSIGN(Floats array, Embed(view.module()));
  return {std::move(array)};
}

Value Blocks(ModuleView& view) { return {ControlFlowGraph(view.module())}; }
Value Calls(ModuleView& view) { return {CallGraph(view.module())}; }

Value Sites(ModuleView& view) {
  OPTGYM_ASSIGN(Ints table, ListCallSites(view.module()));
  return {std::move(table)};
}
Value Digests(ModuleView& view) { return {FunctionDigests(view.module())}; }
Value Triple(ModuleView& view) { return {view.module().getTargetTriple().str()}; }
Value Flags(ModuleView& view) { return {AsFlags(view.code().settings)}; }

Result<std::string> EmitObject(ModuleView& view) {
  return Emit(view.module(), view.code(), llvm::CodeGenFileType::ObjectFile);
}

Value Object(ModuleView& view) {
  OPTGYM_ASSIGN(std::string object, EmitObject(view));
  return {Data{std::move(object)}};
}

Value LinkedObject(ModuleView& view) {
  CodeSettings code = view.code();
  if (code.link.flags.empty()) code.flags.function_sections = code.flags.data_sections = true;
  OPTGYM_ASSIGN(std::string object, Emit(view.module(), code, llvm::CodeGenFileType::ObjectFile));
  return {Data{std::move(object)}};
}

Value Assembly(ModuleView& view) {
  OPTGYM_ASSIGN(std::string text,
                Emit(view.module(), view.code(), llvm::CodeGenFileType::AssemblyFile));
  return {std::move(text)};
}

Value BuildNotes(ModuleView& view) {
  OPTGYM_ASSIGN(std::string notes, FinishWithNotes(view.module(), view.code()));
  return {std::move(notes)};
}

// `Observe` sees the module as the finishing passes leave it.
template <auto Observe>
Value Finished(ModuleView& view) {
  OPTGYM_TRY(RunFinishingPasses(view.module()));
  return Observe(view);
}

Value CodegenSeconds(ModuleView& view) {
  const std::clock_t start = std::clock();
  OPTGYM_TRY(EmitObject(view));
  return {static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC};
}
Value CheckingObject(ModuleView& view) {
  if (const std::string& name = view.option("sanitizer"); !name.empty()) {
    OPTGYM_TRY(AddSanitizer(view.module(), name));
  }
  return Object(view);
}
Value CountingObject(ModuleView& view) {
  OPTGYM_TRY(AddCostCounter(view.module(), view.code()));
  return Object(view);
}

struct Entry {
  ObservationSpec spec;
  Value (*observe)(ModuleView&);
};

ObservationSpec Scratch(const char* name, const char* description, ObservationType type) {
  return {.name = name, .description = description, .type = type, .source = Source::kScratch};
}
ObservationSpec Rowwise(const char* name, const char* description) {
  return {.name = name,
          .description = description,
          .type = kInts,
          .shape = {-1},
          .source = Source::kScratch};
}
ObservationSpec Internal(const char* name, Source source, bool deterministic = true) {
  return {.name = name, .source = source, .deterministic = deterministic, .internal = true};
}

std::vector<Entry> OfTheModule() {
  return {
      {{"Ir", "The module as text.", kText}, Ir},
      {{"IrSha1", "The SHA-1 of Ir, in hex.", kText}, IrSha1},
      {{"Bitcode", "The module as bitcode, with its use-list order.", kData}, Bitcode},
      {{"IrInstructionCount", "IR instructions in the module.", kInteger}, InstructionCount},
      {{"InstCount",
        "Instructions, blocks, functions, and then each opcode.",
        kInts,
        {70},
        InstCountLabels()},
       Vector<&Counts::inst_count>},
      {{"Autophase",
        "Autophase's features of blocks, edges and instructions.",
        kInts,
        {56},
        AutophaseLabels()},
       Vector<&Counts::autophase>},
      {{"FunctionNames", "A line for each function, declarations included.", kText}, Names},
      {{"FunctionInstCount",
        "InstCount for each of FunctionNames.",
        kInts,
        {-1, 70},
        InstCountLabels()},
       Rows<&Counts::inst_count>},
      {{"FunctionAutophase",
        "Autophase for each of FunctionNames.",
        kInts,
        {-1, 56},
        AutophaseLabels()},
       Rows<&Counts::autophase>},
      {{"Programl",
        "The ProGraML graph of control, data and calls.",
        kGraph,
        {},
        ProgramlVocabulary()},
       Programl},
      {{"ProgramlJson", "The same in CompilerGym's node-link JSON, with full texts.", kText},
       ProgramlJson},
      {{"LexedIr", "The tokens of Ir, as JSON with CompilerGym's four arrays.", kText}, LexedIr},
      {{"ControlFlowGraph", "The blocks of all functions.", kGraph, {}, BlockFeatureLabels()},
       Blocks},
      {{"CallGraph", "Functions, and their direct calls.", kGraph, {}, FunctionFeatureLabels()},
       Calls},
      {{"CallSites",
        "A row for each pair of FunctionNames in which the first calls the second directly.",
        kInts,
        {-1, 6},
        CallSiteLabels()},
       Sites},
      {{"FunctionDigests",
        "For each of FunctionNames, a hash that is the same in other builds of its source.",
        kInts,
        {-1}},
       Digests},
      {{kFlagsObservation,
        "The -mllvm flags with which stock clang has the settings that hold for all functions.",
        kText},
       Flags},
  };
}

std::vector<Entry> OfTheCode() {
  return {
      {Scratch(kObjectObservation, "The object file.", kData), Finished<Object>},
      {Scratch("Assembly", "The same as assembly text.", kText), Finished<Assembly>},
      {Scratch("ObjectSize", "Bytes of code, constants and initialised data in Object.", kInteger),
       ObjectSize},
      {Scratch("ObjectTextSizeBytes", "llvm-size's text column for Object.", kInteger),
       ObjectTextSize},
      {Scratch("CodeSize",
               "ObjectSize as with -ffunction-sections and -fdata-sections. Only functions that "
               "have changed are compiled for it.",
               kInteger),
       CodeSize},
      {Rowwise("FunctionSizes",
               "The bytes of machine code that each of FunctionNames has in CodeSize."),
       FunctionSizes},
      {Rowwise("CodeSizeParts",
               "The same with each function's own tables and constants, and then the rest of "
               "CodeSize."),
       CodeSizeParts},
      {{.name = "CodeSizeMethod",
        .description =
            "How many functions CodeSize would compile now, or why it compiles them all.",
        .type = kText,
        .source = Source::kScratch,
        .deterministic = false},
       CodeSizeMethod},
      {Scratch(kBuildNotes, kBuildNotesDescription, kText), BuildNotes},
      {Internal(kCodegenSeconds, Source::kScratch, /*deterministic=*/false),
       Finished<CodegenSeconds>},
      {{.name = kLinkedObject, .type = kData, .source = Source::kScratch, .internal = true},
       Finished<LinkedObject>},
      {Internal(kCheckingObject, Source::kScratch), Finished<CheckingObject>},
      {Internal(kCountingObject, Source::kScratch), Finished<CountingObject>},
  };
}

std::vector<Entry> Descriptions() {
  return {
      {ReadableNamesSpec(), Titles},
      {{"Triple", "The module's target. It is empty for IR that names none.", kText}, Triple},
      {{"Ir2Vec", "The sum of FunctionIr2Vec's rows.", kFloats, {Ir2VecSize()}},
       Embedding<EmbedModule>},
      {{"FunctionIr2Vec",
        "LLVM's symbolic IR2Vec embedding for each of FunctionNames.",
        kFloats,
        {-1, Ir2VecSize()}},
       Embedding<EmbedFunctions>},
  };
}

const std::vector<Entry>& Entries() {
  static const auto* const entries = [] {
    auto* const all = new std::vector<Entry>(OfTheModule());
    std::ranges::move(OfTheCode(), std::back_inserter(*all));
    std::ranges::move(Descriptions(), std::back_inserter(*all));
    return all;
  }();
  return *entries;
}

const Entry& Named(std::string_view name) {
  return *std::ranges::find(Entries(), name,
                            [](const Entry& entry) -> std::string_view { return entry.spec.name; });
}

}  // namespace

void AddModuleObservations(EnvSpec& spec) {
  for (const Entry& entry : Entries()) spec.observations.push_back(entry.spec);
  spec.options.push_back(VocabularyOption());
}

bool IsOfCompiledCode(std::string_view name) {
  return llvm::any_of(Entries(), [&](const Entry& entry) {
    return entry.spec.name == name && entry.spec.source == Source::kScratch;
  });
}

Result<Observation> ObserveModule(std::string_view name, ModuleView& view) {
  if (auto linking = ObserveLinking(name, view.code().link, view.options()))
    return *std::move(linking);
  PutInForce(view.code().settings);
  return Named(name).observe(view);
}

}  // namespace optgym
