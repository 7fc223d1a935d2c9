#include "service/backends/llvm/hints/trials.h"

#include <array>

#include "llvm/ADT/STLExtras.h"
#include "service/backends/llvm/settings/settings.h"

namespace optgym {
namespace {

// These are in the order of what they gained for their time on training programs.

// They do well together, and are tried so first.
constexpr std::array kUsualForBytes = {
    "disable-machine-licm=true",   "apply-ext-tsp-for-size=true", "scev-cheap-expansion-budget=0",
    "indvars-widen-indvars=false", "sink-common-insts=true",      "enable-load-in-loop-pre=false"};
constexpr std::array kUsualForCounts = {"scev-cheap-expansion-budget=0", "sink-common-insts=true",
                                        "hoist-common-insts=true", "enable-gvn-hoist=true"};

constexpr std::array kNextForBytes = {"disable-lsr=true",
                                      "disable-machine-cse=true",
                                      "lsr-preferred-addressing-mode=postindexed",
                                      "pre-RA-sched=list-burr",
                                      "disable-x86-lea-opt=true",
                                      "min-jump-table-entries=1000",
                                      "aggressive-machine-cse=true",
                                      "disable-machine-sink=true",
                                      "disable-block-placement=true",
                                      "outliner-benefit-threshold=8",
                                      "inline-threshold=15",
                                      "slp-threshold=1000",
                                      "enable-pre=false",
                                      "jump-threading-threshold=0",
                                      "disable-lftr=true"};

constexpr std::array kOnFunctions = {
    "function(gvn-hoist,simplifycfg<hoist-common-insts;sink-common-insts>,instcombine)",
    "function(sink)",
    "function(lower-switch,simplifycfg<no-switch-range-to-icmp>)",
    "function(loop(loop-rotate),simplifycfg,instcombine)",
    "function(function-simplification<Oz>)",
    "function(simplifycfg<no-keep-loops;bonus-inst-threshold=4;hoist-common-insts;sink-common-"
    "insts>,instcombine)",
    "function(reassociate,early-cse<memssa>,instcombine)",
    "function(loop(indvars),instcombine,simplifycfg)",
    "function(gvn,instcombine,simplifycfg)",
    "function(jump-threading,simplifycfg) jump-threading-threshold=6",
    "cgscc(inline,function(sroa,early-cse<memssa>,instcombine,simplifycfg)) inline-threshold=30",
    "function(slp-vectorizer,instcombine)",
    "function(speculative-execution,early-cse<memssa>,simplifycfg)",
    "function(loop-mssa(licm))",
    "function(reg2mem,simplifycfg<hoist-common-insts;sink-common-insts>,sroa,instcombine)",
    "function(break-crit-edges)",
    "function(loop-reduce)",
    "function(consthoist)",
    "function(correlated-propagation,constraint-elimination,simplifycfg)",
    "function(mldst-motion,gvn<no-pre>)",
    "function(simplifycfg) phi-node-folding-threshold=4 two-entry-phi-node-folding-threshold=8",
    "function(simplifycfg<switch-to-lookup;forward-switch-cond;switch-to-arithmetic;no-keep-loops>"
    ")",
    "function(loop(loop-rotate),loop-mssa(licm),loop(indvars,loop-idiom,loop-deletion),gvn,"
    "simplifycfg)",
    "function(loop(loop-unroll-full),sroa,instcombine,simplifycfg) unroll-threshold=75",
    "function(memcpyopt,dse,adce)",
    "function(sroa)",
    "function(instcombine)",
    "function(aggressive-instcombine,bdce)",
    "function(early-cse<memssa>)",
    "function(gvn-hoist)",
    "function(reassociate)",
    "function(jump-threading)",
    "function(loop(loop-rotate))",
    "function(lower-switch)",
    "function(simplifycfg<sink-common-insts>)",
    "function(simplifycfg<no-speculate-blocks;no-keep-loops>)",
    "function(tailcallelim)",
    "function(loop-sink,sink,instsimplify)",
};

// A setting with a target's name in its own does nothing on the others.
bool Suits(llvm::StringRef setting, llvm::StringRef target) {
  const bool x86 = target.empty() || target.starts_with("x86_64");
  if (setting.contains("x86")) return x86;
  if (setting.starts_with("aarch64")) return target.starts_with("aarch64");
  if (setting.starts_with("riscv")) return target.starts_with("riscv");
  return !x86 || !(setting.contains("outliner") || setting.contains("global-merge") ||
                   setting.contains("post-ra") || setting.contains("post-misched"));
}

}  // namespace

void AddSettingTrials(bool for_bytes, const std::string& target, SearchHints& hints) {
  const std::string given =
      hints.options.contains(kSettingsOption) ? hints.options.at(kSettingsOption) : "";
  const Result<Settings> fixed = ReadSettings(given, /*experimental=*/true);
  std::vector<std::string>& trials = hints.setting_trials;
  const auto add = [&](const std::string& trial) {
    const std::string name = trial.substr(0, trial.find('='));
    if (Suits(name, target) && !llvm::is_contained(trials, trial) &&
        !(fixed.ok() && fixed->contains(name)))
      trials.push_back(trial);
  };
  for_bytes ? llvm::for_each(kUsualForBytes, add) : llvm::for_each(kUsualForCounts, add);
  hints.usual_settings = static_cast<int32_t>(trials.size());
  if (for_bytes) llvm::for_each(kNextForBytes, add);
  // The first value of every setting, then the second, and so on.
  for (size_t rank = 0, before = -1; std::exchange(before, trials.size()) != trials.size();
       ++rank) {
    for (const SettingSpec& row : SettingTable()) {
      if (rank < row.choices.size() && row.trust == "trusted" && (for_bytes || !row.for_code))
        add(row.name + "=" + row.choices[rank]);
    }
  }
}

SearchHints::Actions FunctionActions() { return {kOnFunctions.begin(), kOnFunctions.end()}; }

}  // namespace optgym
