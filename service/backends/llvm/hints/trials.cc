#include "service/backends/llvm/hints/trials.h"

#include <array>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "service/backends/llvm/settings/settings.h"

namespace optgym {
namespace {

// The lists begin with what ranks first on training programs in `./dev bench trial_order`.

// They do well together, and are tried so first.
constexpr std::array kUsualForBytes = {
    "disable-machine-licm=true",   "apply-ext-tsp-for-size=true", "scev-cheap-expansion-budget=0",
    "indvars-widen-indvars=false", "sink-common-insts=true",      "enable-load-in-loop-pre=false",
    "lsr-drop-solution=true"};
constexpr std::array kUsualForCounts = {"scev-cheap-expansion-budget=0", "sink-common-insts=true",
                                        "hoist-common-insts=true", "enable-gvn-hoist=true"};

constexpr std::array kNextForBytes = {"inline-threshold=60",
                                      "disable-lsr=true",
                                      "min-jump-table-entries=1000",
                                      "regalloc-csr-first-time-cost=100000",
                                      "inline-threshold=30",
                                      "aggressive-machine-cse=true",
                                      "disable-cgp=true",
                                      "disable-x86-lea-opt=true",
                                      "enable-gvn-memdep=false",
                                      "pre-RA-sched=list-burr",
                                      "hoist-common-insts=false",
                                      "disable-constant-hoisting=true",
                                      "disable-machine-sink=true",
                                      "misched-limit=2",
                                      "disable-machine-cse=true",
                                      "simplifycfg-branch-fold-threshold=0",
                                      "instcombine-code-sinking=false",
                                      "jump-threading-threshold=0",
                                      "disable-block-placement=true",
                                      "enable-gvn-hoist=true",
                                      "enable-pre=false",
                                      "outliner-benefit-threshold=8",
                                      "lsr-preferred-addressing-mode=postindexed"};

// A pipeline, and then any settings for it. MERGE stands for kMerge.
constexpr const char* kMerge = "simplifycfg<no-keep-loops;hoist-common-insts;sink-common-insts>";
constexpr std::array kOnFunctions = {
    "function(loop-reduce)",
    "function(lower-switch,early-cse<memssa>,speculative-execution,reg2mem,MERGE,sroa,"
    "correlated-propagation)",
    "cgscc(inline,function(sroa,early-cse<memssa>,instcombine,MERGE)) inline-threshold=70",
    "function(slp-vectorizer) slp-threshold=-4",
    "function(speculative-execution,gvn-hoist,MERGE)",
    "function(loop(loop-unroll-full),sroa,instcombine,simplifycfg) unroll-threshold=75",
    "cgscc(inline,function(sroa,early-cse<memssa>,instcombine,simplifycfg)) inline-threshold=30",
    "function(loop-reduce,gvn<no-pre>,sink,aggressive-instcombine,loop(loop-rotate))",
    "function(reg2mem,function-simplification<Oz>)",
    "function(lower-switch,jump-threading,sink)",
    "function(loop-mssa(simple-loop-unswitch),simplifycfg)",
    "function(function-simplification<Oz>) jump-threading-threshold=6",
    "function(reg2mem,gvn-hoist,MERGE,mem2reg)",
    "function(loop-reduce,instcombine)",
    "function(gvn-hoist,MERGE,instcombine)",
    "function(sink)",
    "function(slp-vectorizer,instcombine)",
    "function(reassociate,early-cse<memssa>,instcombine)",
    "function(loop(loop-rotate),simplifycfg,instcombine)",
    "function(loop(indvars),instcombine,simplifycfg)",
    "function(gvn,instcombine,simplifycfg)",
    "function(loop-mssa(licm))",
    "function(break-crit-edges)",
    "function(correlated-propagation,constraint-elimination,simplifycfg)",
    "function(mldst-motion,gvn<no-pre>)",
    "function(simplifycfg) phi-node-folding-threshold=4 two-entry-phi-node-folding-threshold=8",
    "function(simplifycfg<switch-to-lookup;forward-switch-cond;switch-to-arithmetic>)",
    "function(memcpyopt,dse,adce)",
    "function(reg2mem,MERGE,sroa)",
    "function(speculative-execution)",
    "function(instcombine)",
    "function(early-cse<memssa>)",
    "function(gvn-hoist)",
    "function(reassociate)",
    "function(jump-threading)",
    "function(loop(loop-rotate))",
    "function(lower-switch)",
    "function(MERGE)",
    "function(simplifycfg<no-speculate-blocks;no-keep-loops>)",
    "function(tailcallelim)",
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

SearchHints::Actions FunctionActions() {
  SearchHints::Actions actions;
  for (const char* text : kOnFunctions)
    actions.push_back(llvm::join(llvm::split(text, "MERGE"), kMerge));
  return actions;
}

}  // namespace optgym
