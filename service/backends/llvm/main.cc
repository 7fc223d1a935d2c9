// The backend program for LLVM's environments.

#include "service/backends/llvm/eviction/eviction_env.h"
#include "service/backends/llvm/flags/flags_env.h"
#include "service/backends/llvm/inlining/inlining_env.h"
#include "service/backends/llvm/ir/diagnostics.h"
#include "service/backends/llvm/ir/target.h"
#include "service/backends/llvm/passes/passes_env.h"
#include "service/backends/llvm/regalloc/regalloc_env.h"
#include "service/env/worker/backend_main.h"

int main() {
  optgym::InitializeTargets();
  optgym::CatchFatalErrors();
  return optgym::BackendMain({optgym::PassesEnvironment(), optgym::InliningEnvironment(),
                              optgym::RegallocEnvironment(), optgym::EvictionEnvironment(),
                              optgym::FlagsEnvironment()});
}
