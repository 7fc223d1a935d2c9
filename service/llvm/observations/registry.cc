#include "service/llvm/observations/registry.h"

#include <algorithm>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SHA1.h"
#include "llvm/Support/raw_ostream.h"
#include "service/llvm/ir/load.h"
#include "service/llvm/observations/module_view.h"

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

struct Entry {
  ObservationSpec spec;
  Value (*observe)(ModuleView&);
};

const std::vector<Entry>& Entries() {
  static const auto* const entries = new std::vector<Entry>{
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
  };
  return *entries;
}

// Adds the baselines and rewards of the observation `cost`, named `stem` and a suffix.
void AddCost(EnvSpec& spec, const std::string& cost, const std::string& stem) {
  spec.observations.push_back({.name = stem + "O0",
                               .description = cost + " at the start of the episode.",
                               .source = Source::kBaseline,
                               .of = cost});
  spec.rewards.push_back({cost, "The fall in " + cost + ".", cost});
  spec.rewards.push_back(
      {stem + "Norm", "The same, as a share of " + stem + "O0.", cost, Scale::kStart});
  for (const std::string level : {"O3", "Oz"}) {
    spec.observations.push_back(
        {.name = stem + level,
         .description = cost + " after the stock -" + level + " pipeline.",
         .source = Source::kBaseline,
         .of = cost,
         .baseline = {{"level", level}, {std::string(kBaselineOption), level}}});
    spec.rewards.push_back(
        {stem + level, "The same, scaled so that an episode's total of 1 equals -" + level + ".",
         cost, Scale::kBaselineGain, stem + level});
  }
}

}  // namespace

void AddModuleSpaces(EnvSpec& spec) {
  for (const Entry& entry : Entries()) spec.observations.push_back(entry.spec);
  AddCost(spec, "IrInstructionCount", "IrInstructionCount");
}

Result<Observation> ObserveModule(std::string_view name, ModuleView& view) {
  const auto named = [&](const Entry& entry) { return entry.spec.name == name; };
  return std::ranges::find_if(Entries(), named)->observe(view);
}

}  // namespace optgym
