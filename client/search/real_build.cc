#include "client/search/real_build.h"

#include <sstream>

#include "absl/strings/ascii.h"
#include "service/runner/installation.h"
#include "service/runner/spawn.h"

namespace optgym::search {
namespace {

// Gives what it printed.
Result<std::string> Run(std::vector<std::string> command, const fs::path& folder,
                        const std::string& failure) {
  OPTGYM_ASSIGN(const int status, Spawn(std::move(command), folder / "log"));
  OPTGYM_ASSIGN(std::string printed, ReadFile(folder / "log"));
  if (status == 0) return printed;
  return Error{Code::kInvalidArgument, "BAD_FILE",
               failure + "\n" + std::string(absl::StripAsciiWhitespace(printed))};
}

}  // namespace

Sequences PolicyFor(const Goal& goal) {
  Sequences policy{goal.env.name(), goal.options, goal.env.compiler_version()};
  for (const char* name : {"runs", kIgnoreOutputOption, kShortcutsOption})
    policy.options.erase(name);
  return policy;
}

bool CanBuild(const Goal& goal, const Program& program) {
  return !program.compile.empty() &&
         (goal.cost == "ObjectSize" || goal.cost == "ObjectTextSizeBytes");
}

Result<Built> Build(const Goal& goal, const Program& program, const Candidate& actions) {
  const Installation installation = Installation::OfThisProgram();
  std::error_code ignored;
  OPTGYM_ASSIGN(const auto folder, TempFolder::In(fs::temp_directory_path(ignored)));
  const fs::path object = folder->path() / "object.o";
  std::vector<std::string> command = {installation.root / "bin/optgym", program.compile[0]};
  if (!actions.empty()) {
    Sequences policy = PolicyFor(goal);
    policy.files[program.source] = actions;
    OPTGYM_TRY(policy.Save(folder->path() / "policy.json"));
    command.insert(command.end(), {"--policy", folder->path() / "policy.json"});
  }
  command.insert(command.end(), program.compile.begin() + 1, program.compile.end());
  command.insert(command.end(), {"-c", "-o", object});
  Built built;
  OPTGYM_ASSIGN(built.warnings, Run(command, folder->path(), program.label + " does not build"));
  OPTGYM_ASSIGN(
      const std::string table,
      Run({installation.Tool("llvm-size"), object}, folder->path(),
          program.label + " has no size with these --cflags; leave out any such as -flto"));
  double data = 0;
  std::istringstream(table.substr(table.find('\n') + 1)) >> built.cost >> data;
  if (goal.cost == "ObjectSize") built.cost += data;
  return built;
}

}  // namespace optgym::search
