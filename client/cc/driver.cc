#include "client/cc/driver.h"

#include <fstream>
#include <iostream>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cc/decider.h"
#include "client/cc/plan.h"
#include "service/base/names.h"
#include "service/sandbox/installation.h"
#include "service/sandbox/spawn.h"

namespace optgym {
namespace {

// As clang does it: to standard output for "-", and into no folder that is not there.
Status WriteOutput(const std::string& path, const std::string& bytes) {
  std::ofstream file;
  if (path != "-") file.open(path, std::ios::binary);
  if ((path == "-" ? std::cout : file) << bytes << std::flush) return {};
  return FileError("write", path, {errno, std::generic_category()});
}

template <typename T>
Result<T> Blaming(const std::string& name, Result<T> result) {
  if (result.ok()) return result;
  return Error{result.error().code, result.error().reason, name + ": " + result.error().message};
}

// Runs the jobs of one clang command, with the policies deciding where they can. It owns the
// backend and the deciders; the caller keeps `folder`, which is for scratch files. For one thread.
class Build {
 public:
  explicit Build(const fs::path& folder) : folder_(folder) {}

  Status Load(const Installation& installation, const std::vector<BuildCommand::Policy>& policies) {
    const std::vector<std::string> folders = {installation.Models(), folder_};
    OPTGYM_ASSIGN(backend_, LocalBackend::Start(installation.Helper("optgym-llvm"), folders));
    for (const auto& [server, where] : policies) {
      const std::string name = (server ? "policy server " : "policy ") + Quote(where);
      OPTGYM_ASSIGN(auto decider, Blaming(name, server ? ServerDecider(*backend_, where)
                                                       : ModelDecider(*backend_, where, folders)));
      decider->name = name;
      if (!deciders_.empty() && deciders_.back()->env->spec.stage == Stage::kCodeGenerator) {
        return BadFlag(deciders_.back()->name +
                       " generates the code, so it must be the last policy");
      }
      deciders_.push_back(std::move(decider));
    }
    return {};
  }

  // The deciders that take part in a job. It warns of each that is kept out.
  std::vector<Decider*> DecidersFor(const Plan& plan, size_t index) const {
    const DriverJob& job = plan.jobs[index];
    std::vector<Decider*> usable;
    if (!job.Compiles() || job.level().empty()) return usable;
    for (const auto& decider : deciders_) {
      if (!decider->Covers(job)) continue;
      const auto level = decider->options.find("level");
      if (level != decider->options.end() && level->second != job.level()) {
        decider->Warn(job, "is not used, because it is for -" + level->second);
      } else if (const auto flags = plan.NotUnderstood(index, decider->env->spec); !flags.empty()) {
        decider->Warn(job, "is not used, because of " + absl::StrJoin(flags, " "));
      } else {
        usable.push_back(decider.get());
      }
    }
    return usable;
  }

  Result<int> Run(const DriverJob& job, const std::vector<Decider*>& deciders) {
    if (deciders.empty()) return Spawn(job.words());
    const fs::path bitcode = folder_ / "module.bc";
    const bool by_clang = deciders.front()->env->spec.stage != Stage::kOptimiser;
    OPTGYM_ASSIGN(const int status, Spawn(job.Front(bitcode, /*optimise=*/by_clang)));
    if (status != 0) return status;
    Options settings;  // Those that the deciders so far have left for the code generator.
    for (Decider* decider : deciders) {
      const bool last = Generates(*decider, job, decider == deciders.back());
      OPTGYM_ASSIGN(
          const std::string made,
          Blaming(job.source() + ": " + decider->name,
                  Play(*decider, job, bitcode, last ? job.product() : "Bitcode", settings)));
      OPTGYM_TRY(last ? WriteOutput(job.output(), made) : WriteFile(bitcode, made));
      if (last) return 0;
    }
    std::vector<std::string> back = job.Back(bitcode);
    for (const auto& [name, value] : settings)
      back.insert(back.end(), {"-mllvm", absl::StrCat("-", name, "=", value)});
    return Spawn(back);
  }

 private:
  // Whether the decider's environment generates the code, and not clang.
  static bool Generates(const Decider& decider, const DriverJob& job, bool is_last) {
    if (decider.env->spec.stage == Stage::kCodeGenerator) return true;
    if (!decider.SetsCodeByFunction(job)) return false;
    const std::vector<std::string> flags = job.NotUnderstoodBy({.stage = Stage::kCodeGenerator});
    if (is_last && flags.empty()) return true;
    decider.Warn(job,
                 "is used without its code generator's settings for single functions, because of " +
                     (is_last ? absl::StrJoin(flags, " ") : "the policy after it"));
    return false;
  }

  Result<std::string> Play(Decider& decider, const DriverJob& job, const fs::path& bitcode,
                           const std::string& product, Options& settings) {
    Options options = decider.options;
    for (const auto& [name, value] : job.options()) {
      if (std::ranges::count(decider.env->spec.options, name, &OptionSpec::name) > 0) {
        options[name] = value;
      }
    }
    for (const auto& [name, value] : settings)
      absl::StrAppend(&options["settings"], ",", name, "=", value);
    const Program program{
        .files = {{.name = job.source(), .path = bitcode, .flags = job.words(), .prepared = true}},
        .for_build = true};
    OPTGYM_TRY(backend_->Open(*decider.env, options, program));
    OPTGYM_TRY(decider.Play(*backend_, job));
    for (const std::string& notice :
         std::set(backend_->notices().begin(), backend_->notices().end())) {
      decider.Warn(job, "was not followed in full: " + notice);
    }
    if (product == "Bitcode") {
      OPTGYM_ASSIGN(const std::string flags, backend_->Product("Flags"));
      settings.clear();
      for (const std::string_view flag : absl::StrSplit(flags, ' ', absl::SkipEmpty())) {
        if (flag != "-mllvm")
          settings.insert(std::pair<std::string, std::string>(absl::StrSplit(flag.substr(1), '=')));
      }
    }
    return backend_->Product(product);
  }

  const fs::path folder_;
  std::unique_ptr<LocalBackend> backend_;
  std::vector<std::unique_ptr<Decider>> deciders_;
};

}  // namespace

Result<int> Drive(const BuildCommand& command) {
  const Installation installation = Installation::OfThisProgram();
  std::vector<std::string> clang = command.arguments;
  clang.insert(clang.begin(), installation.Tool(command.cxx ? "clang++" : "clang"));
  if (command.policies.empty() || std::ranges::count(clang, "-###") > 0) return Spawn(clang);

  std::error_code ignored;
  OPTGYM_ASSIGN(const auto folder, TempFolder::In(fs::temp_directory_path(ignored)));
  setenv("TMPDIR", folder->path().c_str(), 1);  // For the objects between its jobs.
  OPTGYM_ASSIGN(const Plan plan, Plan::For(clang, folder->path()));
  if (std::ranges::none_of(plan.jobs, &DriverJob::Compiles)) return Spawn(clang);

  Build build(folder->path());
  OPTGYM_TRY(build.Load(installation, command.policies));
  std::vector<std::vector<Decider*>> deciders(plan.jobs.size());
  for (size_t i = 0; i < deciders.size(); ++i) deciders[i] = build.DecidersFor(plan, i);
  if (std::ranges::all_of(deciders, &std::vector<Decider*>::empty)) return Spawn(clang);
  std::cerr << plan.warnings;
  int failure = 0;
  for (size_t i = 0; i < deciders.size(); ++i) {
    const DriverJob& job = plan.jobs[i];
    if (failure != 0 && !job.Compiles()) continue;  // The other files' errors are still wanted.
    OPTGYM_ASSIGN(const int status, build.Run(job, deciders[i]));
    if (status != 0) failure = status;
  }
  return failure;
}

}  // namespace optgym
