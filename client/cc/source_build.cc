#include "client/cc/source_build.h"

#include <algorithm>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "service/backends/llvm/clang/commands.h"
#include "service/sandbox/installation.h"
#include "service/sandbox/spawn.h"

namespace optgym {
namespace {

Result<std::shared_ptr<TempFolder>> NewTempFolder() {
  std::error_code ignored;
  return TempFolder::In(fs::temp_directory_path(ignored));
}

// Gives what it printed.
Result<std::string> RunAsUser(std::vector<std::string> command, const fs::path& folder,
                              const std::string& failure) {
  OPTGYM_ASSIGN(const int status, Spawn(std::move(command), folder / "log"));
  OPTGYM_ASSIGN(std::string printed, ReadFile(folder / "log"));
  if (status == 0) return printed;
  return Error{Code::kInvalidArgument, "BAD_FILE",
               failure + "\n" + std::string(absl::StripAsciiWhitespace(printed))};
}

}  // namespace

bool SourceBuild::cxx() const { return LanguageOf(file_.native()) == Language::kCxx; }

std::vector<std::string> SourceBuild::WithArguments(std::vector<std::string> words) const {
  std::ranges::copy_if(flags_, std::back_inserter(words), [&](std::string_view flag) {
    return !flag.starts_with("-std=") || absl::StrContains(flag, "++") == cxx();
  });
  const bool like_a_flag = file_.native().starts_with('-') || file_.native().starts_with('@');
  words.insert(words.end(), {"-w", "-x", cxx() ? "c++" : "c", like_a_flag ? "." / file_ : file_});
  return words;
}

Result<std::string> SourceBuild::Preprocess() const {
  const Installation installation = Installation::OfThisProgram();
  OPTGYM_ASSIGN(const auto folder, NewTempFolder());
  const fs::path text = folder->path() / "text";
  OPTGYM_ASSIGN(std::vector<std::string> words,
                ClangFlagsFor(installation.toolchain, target_, cxx()));
  words.insert(words.begin(), {installation.Tool(cxx() ? "clang++" : "clang"), "-E", "-o", text});
  OPTGYM_TRY(RunAsUser(WithArguments(std::move(words)), folder->path(),
                       file_.native() + " does not compile; see --cflags"));
  return ReadFile(text);
}

Result<SourceBuild::Built> SourceBuild::Build(const std::optional<Sequences>& policy) const {
  const Installation installation = Installation::OfThisProgram();
  OPTGYM_ASSIGN(const auto folder, NewTempFolder());
  const fs::path object = folder->path() / "object.o";
  std::vector<std::string> command = {installation.root / "bin/optgym", cxx() ? "c++" : "cc"};
  if (policy) {
    OPTGYM_TRY(policy->Save(folder->path() / "policy.json"));
    command.insert(command.end(), {"--policy", folder->path() / "policy.json"});
  }
  if (!IsHostTarget(target_)) {
    OPTGYM_ASSIGN(const auto flags, ClangFlagsFor(installation.toolchain, target_, cxx()));
    command.insert(command.end(), flags.begin(), flags.end());
  }
  command = WithArguments(std::move(command));
  command.insert(command.end(), {"-c", "-o", object});

  Built built;
  OPTGYM_ASSIGN(built.warnings,
                RunAsUser(command, folder->path(), file_.native() + " does not build"));
  OPTGYM_ASSIGN(
      const std::string table,
      RunAsUser({installation.Tool("llvm-size"), object}, folder->path(),
                file_.native() + " has no size with these --cflags; leave out any such as -flto"));
  std::istringstream(table.substr(table.find('\n') + 1)) >> built.text >> built.data;
  return built;
}

}  // namespace optgym
