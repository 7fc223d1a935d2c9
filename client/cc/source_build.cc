#include "client/cc/source_build.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "client/cc/sizes.h"
#include "service/backends/llvm/clang/commands.h"
#include "service/sandbox/installation.h"
#include "service/sandbox/spawn.h"

namespace optgym {
namespace {

// Gives what it printed.
Result<std::string> RunAsUser(std::vector<std::string> command, const std::string& failure) {
  Result<std::string> printed = OutputOf(std::move(command));
  if (printed.ok() || printed.error().reason != "BUILD_FAILED") return printed;
  return Error{Code::kInvalidArgument, "BAD_FILE", failure + "\n" + printed.error().message};
}

}  // namespace

bool SourceBuild::cxx() const { return LanguageOf(file_.native()) == Language::kCxx; }

Result<std::vector<std::string>> SourceBuild::Command(std::vector<std::string> words) const {
  const Installation installation = Installation::OfThisProgram();
  words.insert(words.begin(), {installation.root / "bin/optgym", cxx() ? "c++" : "cc"});
  if (!gcc_.empty()) {
    words.insert(words.begin() + 2, "--gcc=" + gcc_);
  } else if (!IsHostTarget(target_)) {
    OPTGYM_ASSIGN(const auto flags, ClangFlagsFor(installation.toolchain, target_, cxx()));
    words.insert(words.end(), flags.begin(), flags.end());
  }
  std::ranges::copy_if(flags_, std::back_inserter(words), [&](std::string_view flag) {
    return !flag.starts_with("-std=") || absl::StrContains(flag, "++") == cxx();
  });
  const bool like_a_flag = file_.native().starts_with('-') || file_.native().starts_with('@');
  words.insert(words.end(), {"-w", "-x", cxx() ? "c++" : "c", like_a_flag ? "." / file_ : file_});
  return words;
}

Result<std::string> SourceBuild::Preprocess() const {
  OPTGYM_ASSIGN(const auto folder, NewTempFolder());
  const fs::path text = folder->path() / "text";
  OPTGYM_ASSIGN(std::vector<std::string> command, Command({"-E", "-o", text}));
  OPTGYM_TRY(RunAsUser(std::move(command), file_.native() + " does not compile; see --cflags"));
  return ReadFile(text);
}

Result<SourceBuild::Built> SourceBuild::Build(const std::optional<Sequences>& policy) const {
  OPTGYM_ASSIGN(const auto folder, NewTempFolder());
  const fs::path object = folder->path() / "object.o";
  std::vector<std::string> words = {"-c", "-o", object};
  if (policy) {
    OPTGYM_TRY(policy->Save(folder->path() / "policy.json"));
    words.insert(words.begin(), {"--policy", folder->path() / "policy.json"});
  }
  OPTGYM_ASSIGN(const std::vector<std::string> command, Command(std::move(words)));

  Built built;
  OPTGYM_ASSIGN(built.warnings, RunAsUser(command, file_.native() + " does not build"));
  const Result<std::vector<FileSize>> sizes = SizesOf({object});
  if (!sizes.ok()) {
    return Error{Code::kInvalidArgument, "BAD_FILE",
                 file_.native() +
                     " has no size with these --cflags; leave out any such as -flto\n" +
                     sizes.error().message};
  }
  built.text = sizes->front().text;
  built.data = sizes->front().data;
  return built;
}

}  // namespace optgym
