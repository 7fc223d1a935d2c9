#include "client/search/pipeline_edits.h"

#include <array>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace optgym::search {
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

// The passes of default<Oz> that act on ordinary programs.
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
  return "function(" + absl::StrJoin(passes, ",") + ")";
}

struct Leaf {
  size_t start;
  size_t size;
};

std::vector<Leaf> LeavesOf(std::string_view pipeline) {
  std::vector<Leaf> leaves;
  for (size_t start = 0; start < pipeline.size();) {
    const size_t end = std::min(pipeline.find_first_of(",()", start), pipeline.size());
    if (end > start && !pipeline.substr(end).starts_with('('))
      leaves.push_back({start, end - start});
    start = end + 1;
  }
  return leaves;
}

}  // namespace

std::string WithRandomParameters(std::string_view pass, Chance& chance) {
  const auto row = Parameters().find(pass.substr(0, pass.find('<')));
  if (row == Parameters().end()) return std::string(pass);
  std::vector<std::string> chosen;
  for (const std::string_view parameter : absl::StrSplit(row->second, ';')) {
    const std::vector<std::string> values = absl::StrSplit(parameter, '|');
    chosen.push_back((values.size() == 1 && chance.Percent(30) ? "no-" : "") + chance.From(values));
  }
  return absl::StrCat(row->first, "<", absl::StrJoin(chosen, ";"), ">");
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

Candidate EditPipeline(std::string pipeline, const std::vector<std::string>& actions,
                       Chance& chance) {
  if (pipeline == "default<Oz>") return {kOz.begin(), kOz.end()};
  const std::vector<Leaf> leaves = LeavesOf(pipeline);
  if (leaves.empty()) return {};
  const auto [start, size] = chance.From(leaves);
  const std::string pass = pipeline.substr(start, size);
  const bool first = start == 0 || pipeline[start - 1] != ',';
  const bool last = start + size == pipeline.size() || pipeline[start + size] != ',';
  if (const std::string other = WithRandomParameters(pass, chance);
      other != pass && chance.Percent(60)) {
    return {pipeline.replace(start, size, other)};
  }
  if (!(first && last) && chance.Percent(55))
    return {pipeline.erase(first ? start : start - 1, size + 1)};
  std::string_view added = chance.From(actions);
  if (absl::ConsumePrefix(&added, "function(")) added.remove_suffix(1);
  return {pipeline.insert(start + size, absl::StrCat(",", added))};
}

}  // namespace optgym::search
