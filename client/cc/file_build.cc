#include "client/cc/file_build.h"

#include <fstream>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "service/sandbox/spawn.h"

namespace optgym {
namespace {

Part PartOf(const DriverJob& job) { return {.name = job.source(), .is_for_lto = job.IsForLto()}; }

std::vector<std::string> NotUnderstoodBy(const Decider& decider, const Plan& plan, size_t index) {
  std::vector<std::string> flags = plan.NotUnderstood(index, decider.env->spec);
  if (!flags.empty() || !decider.KeepsTheSmaller()) return flags;
  return plan.NotUnderstood(index, {.stage = Stage::kCodeGenerator});
}

// As clang does it: to standard output for "-", and into no folder that is not there.
Status WriteOutput(const std::string& path, const std::string& bytes) {
  std::ofstream file;
  if (path != "-") file.open(path, std::ios::binary);
  if ((path == "-" ? std::cout : file) << bytes << std::flush) return {};
  return FileError("write", path, {errno, std::generic_category()});
}

// One job that compiles. It borrows all that it is made with. For one thread.
class FileBuild {
 public:
  FileBuild(Policies& policies, const std::vector<Decider*>& deciders, const DriverJob& job,
            const fs::path& folder)
      : policies_(policies),
        deciders_(deciders),
        job_(job),
        bitcode_(folder / "module.bc"),
        log_(folder / "log") {}

  Result<int> Run() {
    const bool by_clang = deciders_.front()->env->spec.stage != Stage::kOptimiser;
    OPTGYM_ASSIGN(const int status,
                  Spawn(job_.Front(bitcode_, /*optimise=*/by_clang), {.errors = log_}));
    OPTGYM_ASSIGN(std::string said, ReadFile(log_));
    if (status != 0) {
      std::cerr << said;
      return status;
    }
    const bool generates = Generates();
    OPTGYM_ASSIGN(const std::string start, ReadFile(bitcode_));
    Result<Product> product = Play(generates ? job_.product() : "Bitcode");
    // Assembly code may include a file, which only clang can find.
    if (generates && !product.ok() && IsDiagnostic(product.error()) && !by_clang &&
        !deciders_.back()->KeepsTheSmaller() &&
        deciders_.back()->env->spec.stage == Stage::kOptimiser) {
      OPTGYM_TRY(WriteFile(bitcode_, start));
      product = Play("Bitcode");
      return Finish(product, /*generated=*/false, said);
    }
    return Finish(product, generates, said);
  }

 private:
  // Whether the last decider's environment generates the code. That spares a start of clang.
  bool Generates() const {
    if (deciders_.back()->env->spec.stage == Stage::kCodeGenerator) {
      WarnOfLostSettings(deciders_.size() - 1, "the policy after it");
      return true;
    }
    const std::vector<std::string> flags = job_.NotUnderstoodBy({.stage = Stage::kCodeGenerator});
    if (!flags.empty()) WarnOfLostSettings(deciders_.size(), absl::StrJoin(flags, " "));
    return flags.empty();
  }

  void WarnOfLostSettings(size_t count, const std::string& cause) const {
    for (const Decider* decider : std::span(deciders_).first(count)) {
      if (decider->SetsCodeByFunction(PartOf(job_))) {
        decider->Warn(
            PartOf(job_),
            "is used without its code generator's settings for single functions, because of " +
                cause);
      }
    }
  }

  Result<Product> Play(const std::string& product) {
    const Program program{.files = {{.name = job_.source(),
                                     .path = bitcode_,
                                     .flags = job_.words(),
                                     .prepared = true}},
                          .for_build = true};
    return policies_.Play(deciders_, {PartOf(job_), program, job_.options(), product});
  }

  // Makes the job's output. Gives what clang said meanwhile.
  Result<std::string> Deliver(const Product& product, bool generated) {
    if (generated) {
      OPTGYM_TRY(WriteOutput(job_.output(), product.bytes));
      return std::string();
    }
    OPTGYM_TRY(WriteFile(bitcode_, product.bytes));
    std::vector<std::string> back = job_.Back(bitcode_);
    for (const auto& [name, value] : product.settings)  // Before the user's own, which prevail.
      back.insert(back.begin() + 2, {"-mllvm", absl::StrCat("-", name, "=", value)});
    OPTGYM_ASSIGN(const int status, Spawn(back, {.errors = log_}));
    OPTGYM_ASSIGN(std::string said, ReadFile(log_));
    if (status == 0) return said;
    return Error{Code::kFailedPrecondition, "BUILD_FAILED", said};
  }

  // `said` is what the front end said.
  Result<int> Finish(const Result<Product>& product, bool generated, const std::string& said) {
    const Result<std::string> later = product.ok() ? Deliver(*product, generated) : product.error();
    // A stream can't be read or written again.
    const bool repeatable = job_.source() != "-" && job_.output() != "-";
    // With -v, every run of clang says something.
    const bool quiet =
        later.ok() && !product->warned && later->find("warning") == std::string::npos;
    if (quiet || !repeatable || (!later.ok() && !IsDiagnostic(later.error()))) {
      std::cerr << said << (later.ok() && !quiet ? *later : "");
      return later.ok() ? Result(0) : later.error();
    }
    OPTGYM_ASSIGN(const int status, Spawn(job_.words()));
    if (status != 0) return status;
    if (later.ok()) {
      OPTGYM_TRY(Deliver(*product, generated));
    } else {
      deciders_.back()->Warn(
          PartOf(job_),
          "is not used, because the file does not compile with it: " + later.error().message);
    }
    return 0;
  }

  Policies& policies_;
  const std::vector<Decider*>& deciders_;
  const DriverJob& job_;
  const fs::path bitcode_;
  const fs::path log_;
};

}  // namespace

Result<std::vector<Decider*>> DecidersFor(Policies& policies, const Plan& plan, size_t index) {
  const DriverJob& job = plan.jobs[index];
  std::vector<Decider*> usable;
  if (job.level().empty()) return usable;
  OPTGYM_ASSIGN(const std::vector<Decider*> covering, policies.For(PartOf(job)));
  for (Decider* decider : covering) {
    const auto level = decider->options.find("level");
    if (level != decider->options.end() && level->second != job.level()) {
      decider->Warn(PartOf(job), "is not used, because it is for -" + level->second);
    } else if (const auto flags = NotUnderstoodBy(*decider, plan, index); !flags.empty()) {
      decider->Warn(PartOf(job), "is not used, because of " + absl::StrJoin(flags, " "));
    } else {
      usable.push_back(decider);
    }
  }
  return usable;
}

Result<int> CompileFile(Policies& policies, const std::vector<Decider*>& deciders,
                        const DriverJob& job, const fs::path& folder) {
  return FileBuild(policies, deciders, job, folder).Run();
}

}  // namespace optgym
