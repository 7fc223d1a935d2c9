// The limit that the daemon is measured against: the same passes in one process and, after each
// change, the verifier, Autophase and the count. It has the workers' memory layout too.
//
// bare_loop PROGRAM.bc EPISODES prints the CPU seconds that the steps took; loading is left out.
// EPISODES has a line of action indices for each.

#include <ctime>
#include <fstream>
#include <iostream>
#include <sstream>

#include "llvm/IR/Verifier.h"
#include "service/backends/llvm/ir/load.h"
#include "service/backends/llvm/ir/target.h"
#include "service/backends/llvm/observations/counts.h"
#include "service/backends/llvm/passes/pass_runner.h"
#include "service/backends/llvm/passes/pass_table.h"
#include "service/backends/llvm/passes/trust.h"
#include "service/env/worker/memory.h"

namespace optgym {
namespace {

Result<double> RunEpisode(const std::string& path, const std::string& actions) {
  llvm::LLVMContext context;
  OPTGYM_ASSIGN(const LoadedProgram program, LoadProgram({{{path, path}}}, {}, context));
  const std::unique_ptr<llvm::Module>& module = program.module;
  OPTGYM_ASSIGN(const auto runner, PassRunner::For(*module));
  std::istringstream indices(actions);
  const std::clock_t start = std::clock();
  for (size_t index = 0; indices >> index;) {
    Pipeline pipeline = DefaultActions().at(index).pipeline;
    if (!DropExperimental(pipeline).empty()) continue;
    OPTGYM_ASSIGN(const auto outcome, runner->Run(pipeline, {.guarded = true}));
    if (!outcome.reported_change) continue;
    Counts counts;
    for (const llvm::Function& function : *module) counts += CountFunction(function);
    if (llvm::verifyModule(*module) || counts.instructions() == 0) {
      return Error{.message = "the module is broken"};
    }
  }
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

}  // namespace
}  // namespace optgym

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  optgym::InitializeTargets();
  optgym::PrepareMemory();
  double seconds = 0;
  std::ifstream episodes(argv[2]);
  for (std::string line; std::getline(episodes, line);) {
    const optgym::Result<double> taken = optgym::RunEpisode(argv[1], line);
    if (!taken.ok()) {
      std::cerr << taken.error().message << '\n';
      return 1;
    }
    seconds += *taken;
  }
  std::cout << seconds << '\n';
}
