#include "service/datasets/catalog/generators.h"

#include <limits>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "service/base/files/paths.h"
#include "service/base/names.h"

namespace optgym {
namespace {

constexpr uint64_t kLastSeed = std::numeric_limits<uint32_t>::max();

std::optional<uint32_t> SeedOf(std::string_view name) {
  uint32_t seed = 0;
  if (!absl::SimpleAtoi(name, &seed) || absl::StrCat(seed) != name) return std::nullopt;
  return seed;
}

std::string_view SplitOf(uint64_t seed) {
  if (seed % 10 == 9) return "test";
  return seed % 10 == 8 ? "validation" : "train";
}

// An endless dataset, whose benchmarks are named by seeds. It only describes the command that makes
// each, and runs nothing. Thread-safe.
class Generator : public Dataset {
 public:
  Generator(std::string project, std::string description)
      : project_(std::move(project)), description_(std::move(description)) {}

  std::string name() const { return project_ + "-v0"; }

  Result<std::shared_ptr<const Benchmark>> Find(std::string_view seed) const final {
    if (!SeedOf(seed)) {
      return Error{Code::kNotFound, "UNKNOWN_BENCHMARK",
                   absl::StrCat(name(), ": unknown benchmark ", Quote(seed),
                                "; give a seed from 0 to ", kLastSeed)};
    }
    OPTGYM_ASSIGN(Benchmark benchmark, Describe(std::string(seed)));
    OPTGYM_ASSIGN(const std::string tool, DigestOf(benchmark.generator[0]));
    benchmark.name = absl::StrCat(name(), "/", seed);
    benchmark.digest = Sha256(tool + benchmark.name);
    benchmark.project = project_;
    benchmark.split = SplitOf(*SeedOf(seed));
    benchmark.trusted = true;
    return std::make_shared<const Benchmark>(std::move(benchmark));
  }

  std::vector<std::string> List(std::string_view after, size_t count,
                                std::string_view split) const final {
    std::vector<std::string> names;
    for (uint64_t seed = after.empty() ? 0 : uint64_t{SeedOf(after).value_or(kLastSeed)} + 1;
         seed <= kLastSeed && names.size() < count; ++seed) {
      if (split.empty() || SplitOf(seed) == split) names.push_back(absl::StrCat(seed));
    }
    return names;
  }

  Summary Summarize() const final { return {description_}; }
  bool endless() const final { return true; }

 private:
  // Gives the generator, root, source and how to run it.
  virtual Result<Benchmark> Describe(const std::string& seed) const = 0;

  // Another build of a tool may make other programs from the same seeds.
  Result<std::string> DigestOf(const fs::path& tool) const {
    std::error_code ignored;
    const std::pair stamp(tool, fs::last_write_time(tool, ignored));
    const absl::MutexLock lock(mutex_);
    if (stamp != stamp_) {
      OPTGYM_ASSIGN(const std::string bytes, ReadFile(tool));
      digest_ = Sha256(bytes);
      stamp_ = stamp;
    }
    return digest_;
  }

  const std::string project_;
  const std::string description_;
  mutable absl::Mutex mutex_;
  mutable std::pair<fs::path, fs::file_time_type> stamp_ ABSL_GUARDED_BY(mutex_);
  mutable std::string digest_ ABSL_GUARDED_BY(mutex_);
};

class LlvmStress final : public Generator {
 public:
  explicit LlvmStress(const Installation& installation)
      : Generator("llvm-stress", "Random IR from llvm-stress."),
        tool_(installation.Tool("llvm-stress")) {}

 private:
  Result<Benchmark> Describe(const std::string& seed) const override {
    return Benchmark{.root = tool_.parent_path(),
                     .sources = {{"llvm-stress.ll"}},
                     .generator = {tool_, "--seed=" + seed}};
  }

  const fs::path tool_;
};

class Csmith final : public Generator {
 public:
  Csmith() : Generator("csmith", "Random runnable C programs, where csmith is on PATH.") {}

 private:
  Result<Benchmark> Describe(const std::string& seed) const override {
    const fs::path tool = FindOnPath("csmith");
    if (tool.empty()) return Missing("the program csmith on the daemon's PATH");
    const fs::path include = tool.parent_path().parent_path() / "include";
    for (const char* folder : {"csmith", "csmith-2.3.0", "csmith-2.4.0", "."}) {
      if (!IsFile(include / folder / "csmith.h")) continue;
      return Benchmark{.root = RealPath(include / folder),
                       .sources = {{"csmith.c", {"-I.", "-Wno-everything"}}},
                       .libraries = {"m"},
                       .run = RunConfig(),
                       .generator = {tool, "--seed", seed}};
    }
    return Missing("csmith.h under " + include.native());
  }

  static Error Missing(const std::string& what) {
    return {Code::kFailedPrecondition, "NO_GENERATOR",
            "csmith-v0 needs " + what + "; on Debian, run `apt install csmith libcsmith-dev`"};
  }
};

}  // namespace

std::map<std::string, std::shared_ptr<const Dataset>, std::less<>> Generators(
    const Installation& installation) {
  const auto stress = std::make_shared<LlvmStress>(installation);
  const auto csmith = std::make_shared<Csmith>();
  return {{stress->name(), stress}, {csmith->name(), csmith}};
}

}  // namespace optgym
