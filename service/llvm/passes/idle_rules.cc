#include "service/llvm/passes/idle_rules.h"

#include "llvm/ADT/StringMap.h"

namespace optgym {
namespace {

// These act only on a command-line flag of `opt`, a GPU, or the names of local values.
constexpr Traits kNever = 0;

const llvm::StringMap<Traits>& Needs() {
  static const auto* const needs = new llvm::StringMap<Traits>{
      {"add-discriminators", trait::kDebugInfo},
      {"alignment-from-assumptions", trait::kAssume},
      {"called-value-propagation", trait::kIndirectCall},
      {"canonicalize-aliases", trait::kAlias},
      {"coro-cleanup", trait::kCoroutine},
      {"coro-early", trait::kCoroutine},
      {"coro-elide", trait::kCoroutine},
      {"coro-split", trait::kCoroutine},
      {"cross-dso-cfi", trait::kCrossDsoCfi},
      {"div-rem-pairs", trait::kRemainder},
      {"drop-unnecessary-assumes", trait::kAssume},
      {"ee-instrument", trait::kHooks},
      {"elim-avail-extern", trait::kAvailableExternally},
      {"float2int", trait::kFromFloat},
      {"forceattrs", kNever},
      {"globalsplit", trait::kTypeTest},
      {"guard-widening", trait::kGuard},
      {"infer-address-spaces", kNever},
      {"inject-tli-mappings", kNever},
      {"instnamer", kNever},
      {"irce", trait::kLoop},
      {"jump-table-to-switch", trait::kIndirectCall},
      {"lcssa", trait::kLoop},
      {"libcalls-shrinkwrap", trait::kFloatCall},
      {"loop-data-prefetch", trait::kLoop},
      {"loop-distribute", trait::kLoopHint},
      {"loop-fusion", trait::kLoop},
      {"loop-load-elim", trait::kLoop},
      {"loop-simplify", trait::kLoop},
      {"loop-sink", trait::kProfile},
      {"loop-unroll", trait::kLoop},
      {"loop-vectorize", trait::kLoop},
      {"loop-versioning", trait::kLoop},
      {"lower-atomic", trait::kAtomic},
      {"lower-constant-intrinsics", trait::kConstantQuery},
      {"lower-expect", trait::kExpect},
      {"lower-guard-intrinsic", trait::kGuard},
      {"lower-invoke", trait::kInvoke},
      {"lower-matrix-intrinsics", trait::kMatrix},
      {"lower-switch", trait::kSwitch},
      {"lower-widenable-condition", trait::kGuard},
      {"mem2reg", trait::kAlloca},
      {"mergeicmps", trait::kBooleanPhi},
      {"name-anon-globals", trait::kUnnamedGlobal},
      {"no-op-module", kNever},
      {"partially-inline-libcalls", trait::kFloatCall},
      {"pgo-memop-opt", trait::kProfile},
      {"redundant-dbg-inst-elim", trait::kDebugInfo},
      {"rewrite-statepoints-for-gc", trait::kCollector},
      {"sancov-module", kNever},
      {"sroa", trait::kAlloca},
      {"strip-debug-declare", trait::kDebugInfo},
  };
  return *needs;
}

}  // namespace

Traits NeedsOf(const Pipeline& pipeline) {
  if (pipeline.per_loop) return trait::kLoop;  // Any loop pass first puts loops in a normal form.
  const auto found = Needs().find(pipeline.pass);
  return found == Needs().end() ? trait::kAnything : found->second;
}

}  // namespace optgym
