#include "datasets/frontend.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "service/runner/clang.h"

namespace optgym {
namespace {

constexpr int64_t kLargestBitcode = int64_t{1} << 30;

Error CompileFailure(const std::string& file, const Outcome& outcome) {
  if (outcome.end == Outcome::End::kTimedOut) {
    return {Code::kDeadlineExceeded, "TIMEOUT",
            "compiling " + file + " took too long (--compile-timeout-ms)"};
  }
  if (absl::StrContains(outcome.errors, "LLVM ERROR: out of memory")) {
    return {Code::kResourceExhausted, "OUT_OF_MEMORY",
            "compiling " + file + " needed too much memory (--worker-memory-mb)"};
  }
  return {Code::kInvalidArgument, "BAD_PROGRAM",
          absl::StrCat(file, " does not compile: ",
                       outcome.errors.empty() ? "clang " + outcome.Describe()
                                              : absl::StripAsciiWhitespace(outcome.errors))};
}

}  // namespace

Result<std::shared_ptr<const Program>> Frontend::Prepare(const Benchmark& benchmark,
                                                         const Settings& settings,
                                                         const std::stop_token& stop) const {
  Program program{.from_source = true};
  for (const SourceFile& source : benchmark.sources) {
    fs::path path = benchmark.root / source.path;
    if (LanguageOf(source.path) == Language::kIr) {
      program.from_source = false;
    } else {
      OPTGYM_ASSIGN(path, Compile(benchmark, source, settings, stop));
    }
    program.files.push_back({source.path, path});
  }
  return std::make_shared<const Program>(std::move(program));
}

Result<fs::path> Frontend::Compile(const Benchmark& benchmark, const SourceFile& source,
                                   const Settings& settings, const std::stop_token& stop) const {
  const bool cxx = LanguageOf(source.path) == Language::kCxx;
  OPTGYM_ASSIGN(std::vector<std::string> argv,
                ClangFor(sandbox_.installation(), settings.target, cxx));
  argv.insert(argv.end(), source.flags.begin(), source.flags.end());
  const bool like_a_flag = source.path.starts_with('-') || source.path.starts_with('@');
  argv.insert(argv.end(), {"-" + settings.level, "-Xclang", "-disable-llvm-passes", "-emit-llvm",
                           "-c", "-w", "-ferror-limit=3", "-fno-crash-diagnostics", "-x",
                           cxx ? "c++" : "c", (like_a_flag ? "./" : "") + source.path});

  const fs::path kept = cache_ / (Sha256(benchmark.digest + absl::StrJoin(argv, "\n")) + ".bc");
  std::error_code error;
  if (fs::exists(kept, error)) return kept;

  OPTGYM_ASSIGN(const auto folder, scratch_.NewFolder());
  const fs::path made = folder->path() / "made.bc";
  argv.insert(argv.end(), {"-o", made});
  const Command command{
      .argv = argv,
      .directory = benchmark.root,
      .writable = folder->path(),
      .environment = {{"SOURCE_DATE_EPOCH", "0"}},  // Fixes __DATE__ and __TIME__.
      .timeout = bounds_.timeout,
      .output_bytes = kLargestBitcode,
      .limits = {.memory_bytes = bounds_.memory_bytes + kClangImageBytes},
      .trusted = benchmark.trusted};
  OPTGYM_ASSIGN(const Outcome outcome, sandbox_.Run(command, stop));
  if (!outcome.succeeded()) return CompileFailure(source.path, outcome);
  OPTGYM_TRY(MakeFolder(cache_));
  fs::rename(made, kept, error);
  if (error) return FileError("write", kept, error);
  return kept;
}

}  // namespace optgym
