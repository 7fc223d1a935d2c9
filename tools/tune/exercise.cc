// What LLVM does for its profile: random episodes of llvm-passes, in one process.
//
// exercise PROGRAM.bc ACTIONS EPISODES, where ACTIONS is the option `actions`.

#include <iostream>
#include <random>

#include "service/env/hash.h"
#include "service/llvm/ir/target.h"
#include "service/llvm/passes/passes_env.h"

namespace optgym {
namespace {

constexpr int kSteps = 80;

Status RunEpisode(CompilationSession& session, std::mt19937_64& chance) {
  OPTGYM_ASSIGN(const State start, session.CurrentState(/*verify=*/false));
  std::uniform_int_distribution<int32_t> index(0, start.decision->size - 1);
  for (int step = 0; step < kSteps; ++step) {
    OPTGYM_TRY(session.Apply({.index = index(chance)}));
    OPTGYM_TRY(session.CurrentState(/*verify=*/true));
  }
  return {};
}

Status Exercise(const std::string& path, const std::string& actions, int episodes) {
  const Environment environment = PassesEnvironment();
  Options options{{"actions", actions}};
  for (const OptionSpec& option : environment.spec.options) {
    options.emplace(option.name, option.default_value);
  }
  std::mt19937_64 chance(HashOf(path.substr(path.rfind('/') + 1)));
  for (int episode = 0; episode < episodes; ++episode) {
    OPTGYM_ASSIGN(const auto session, environment.open({{{path, path}}}, options));
    if (!RunEpisode(*session, chance).ok() || episode > 0) continue;
    // Code that the profile never saw is optimised for size.
    for (const char* name : {"Ir", "Bitcode", "Programl", "ObjectSize"}) {
      OPTGYM_TRY(session->Observe(name));
    }
  }
  return {};
}

}  // namespace
}  // namespace optgym

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  optgym::InitializeTargets();
  const optgym::Status status = optgym::Exercise(argv[1], argv[2], std::stoi(argv[3]));
  if (!status.ok()) std::cerr << status.error().message << '\n';
  return status.ok() ? 0 : 1;
}
