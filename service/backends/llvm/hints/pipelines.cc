#include "service/backends/llvm/hints/pipelines.h"

#include <array>
#include <map>

#include "llvm/ADT/StringExtras.h"

namespace optgym {
namespace {

// A pass's parameters, with semicolons between them. Each is a switch, or has bars between its
// values.
const std::map<std::string, std::string_view, std::less<>>& Parameters() {
  static const auto* const table = new std::map<std::string, std::string_view, std::less<>>{
      {"simplifycfg",
       "speculate-blocks;forward-switch-cond;switch-range-to-icmp;switch-to-arithmetic;"
       "switch-to-lookup;keep-loops|no-keep-loops|no-keep-loops;hoist-common-insts;sink-common-"
       "insts;speculate-unpredictables;"
       "bonus-inst-threshold=0|bonus-inst-threshold=1|bonus-inst-threshold=3|bonus-inst-threshold="
       "8"},
      {"gvn", "pre;load-pre"},
      {"instcombine", "max-iterations=1|max-iterations=2|max-iterations=4"},
      {"sroa", "preserve-cfg|modify-cfg"},
      {"licm", "allowspeculation"},
      {"loop-rotate", "header-duplication"},
      {"simple-loop-unswitch", "nontrivial;trivial"},
      {"ipsccp", "func-spec"},
      {"loop-unroll",
       "O1|O2|O3;partial;peeling;runtime;upperbound;full-unroll-max=4|full-unroll-max=16|full-"
       "unroll-max=64"},
  };
  return *table;
}

constexpr std::array kCleanUp = {"sroa",
                                 "early-cse<memssa>",
                                 "instcombine",
                                 "simplifycfg",
                                 "gvn",
                                 "gvn-hoist",
                                 "dse",
                                 "adce",
                                 "sccp",
                                 "correlated-propagation",
                                 "jump-threading",
                                 "reassociate",
                                 "memcpyopt",
                                 "speculative-execution",
                                 "simplifycfg",
                                 "instcombine"};

constexpr std::array kOz = {
    "inferattrs",
    "coro-early",
    "function(lower-expect,simplifycfg,sroa,early-cse)",
    "ipsccp",
    "called-value-propagation",
    "globalopt",
    "function(mem2reg,instcombine,simplifycfg<switch-range-to-icmp>)",
    "always-inline",
    "require<globals-aa>,cgscc(devirt<4>(inline,function-attrs,function(sroa,early-cse<memssa>,"
    "jump-threading,correlated-propagation,simplifycfg<switch-range-to-icmp>,instcombine,"
    "aggressive-instcombine,tailcallelim,simplifycfg<switch-range-to-icmp>,reassociate,"
    "constraint-elimination,loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,"
    "loop-rotate<no-header-duplication>,licm,simple-loop-unswitch),simplifycfg,instcombine,"
    "loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),sroa,vector-combine,mldst-motion,gvn,"
    "sccp,bdce,instcombine,jump-threading,correlated-propagation,adce,memcpyopt,dse,loop-mssa(licm)"
    ","
    "simplifycfg<switch-range-to-icmp;switch-to-arithmetic;hoist-common-insts;sink-common-insts>,"
    "instcombine),function-attrs,coro-split))",
    "deadargelim",
    "coro-cleanup",
    "globalopt",
    "globaldce",
    "elim-avail-extern",
    "rpo-function-attrs",
    "function(drop-unnecessary-assumes,float2int,lower-constant-intrinsics,infer-alignment,"
    "instcombine,simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-arithmetic;"
    "switch-to-lookup;no-keep-loops;hoist-common-insts;sink-common-insts>,vector-combine,"
    "instcombine,sroa<preserve-cfg>,instsimplify,div-rem-pairs,tailcallelim,simplifycfg)",
    "globaldce",
    "constmerge",
    "rel-lookup-table-converter"};

std::string CleanUp(size_t most, Chance& chance) {
  std::vector<std::string> passes(1 + chance.Below(most));
  for (std::string& pass : passes) pass = WithRandomParameters(chance.From(kCleanUp), chance);
  return "function(" + llvm::join(passes, ",") + ")";
}

}  // namespace

std::string WithRandomParameters(std::string_view pass, Chance& chance) {
  const auto row = Parameters().find(pass.substr(0, pass.find('<')));
  if (row == Parameters().end()) return std::string(pass);
  std::vector<std::string> chosen;
  for (const llvm::StringRef parameter : llvm::split(row->second, ";")) {
    llvm::SmallVector<llvm::StringRef> values;
    parameter.split(values, "|");
    chosen.push_back((values.size() == 1 && chance.Percent(30) ? "no-" : "") +
                     chance.From(values).str());
  }
  return row->first + "<" + llvm::join(chosen, ";") + ">";
}

std::string ComposedPipeline(const std::string& level, Chance& chance) {
  const std::string simplify = "function(function-simplification<" + level + ">)";
  switch (chance.Below(10)) {
    case 0:
      return "cgscc(devirt<4>(inline,function-attrs," + CleanUp(6, chance) + "))";
    case 1:
      return chance.Percent(50) ? simplify
                                : "cgscc(inline,argpromotion,function-attrs," + simplify + ")";
    case 2:
      return (chance.Percent(50) ? "lto<" : "thinlto<") + level + ">";
    case 3:
      return "require<globals-aa>," + CleanUp(4, chance);
    case 4:
    case 5:
      return CleanUp(4, chance);
    default:
      return "function(" +
             WithRandomParameters(chance.Percent(75) ? "simplifycfg" : "gvn", chance) + ")";
  }
}

std::map<std::string, std::vector<std::string>> PassVariants(Chance& chance) {
  std::map<std::string, std::vector<std::string>> variants;
  for (const auto& [pass, parameters] : Parameters()) {
    // The more parameters, the more forms.
    for (size_t i = 0; i < parameters.size(); ++i)
      variants[pass].push_back(WithRandomParameters(pass, chance));
  }
  return variants;
}

std::vector<std::string> PassesOfOz() { return {kOz.begin(), kOz.end()}; }

}  // namespace optgym
