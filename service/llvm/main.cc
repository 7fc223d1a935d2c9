// The backend program for LLVM's environments.

#include "service/llvm/eviction/eviction_env.h"
#include "service/llvm/inlining/inlining_env.h"
#include "service/llvm/ir/diagnostics.h"
#include "service/llvm/ir/target.h"
#include "service/llvm/passes/passes_env.h"
#include "service/llvm/regalloc/regalloc_env.h"
#include "service/worker/process/backend_main.h"

int main() {
  optgym::InitializeTargets();
  optgym::CatchFatalErrors();
  return optgym::BackendMain({optgym::PassesEnvironment(), optgym::InliningEnvironment(),
                              optgym::RegallocEnvironment(), optgym::EvictionEnvironment()},
                             /*in_heap=*/{"llvm-passes"});
}
