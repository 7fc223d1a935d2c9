#include "datasets/frontend.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "datasets/compiler_flags.h"
#include "datasets/paths.h"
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

// Files with different flags are one module, so the first file's hold for all.
CodegenFlags CodegenFlagsOf(const SourceFile& source) {
  CodegenFlags flags;
  for (std::string_view flag : source.flags) {
    if (!absl::ConsumePrefix(&flag, "-f")) continue;
    const bool on = !absl::ConsumePrefix(&flag, "no-");
    if (flag == "function-sections") flags.function_sections = on;
    if (flag == "data-sections") flags.data_sections = on;
    if (flag == "fast-math") flags.fuse_floats = on;
    if (flag.starts_with("fp-contract=")) flags.fuse_floats = flag == "fp-contract=fast";
  }
  return flags;
}

}  // namespace

Result<std::shared_ptr<const Program>> Frontend::Prepare(const Benchmark& benchmark,
                                                         const Settings& settings,
                                                         const std::stop_token& stop) const {
  struct Owner {
    Program program{.from_source = true};
    std::shared_ptr<TempFolder> folder;
  };
  const auto owner = std::make_shared<Owner>();
  Program& program = owner->program;
  for (const SourceFile& source : benchmark.sources) {
    const bool is_ir = LanguageOf(source.path) == Language::kIr;
    if (is_ir) program.from_source = false;
    fs::path path = benchmark.root / source.path;
    if (!is_ir || !benchmark.generator.empty()) {
      if (!owner->folder) {
        OPTGYM_ASSIGN(owner->folder, scratch_.NewFolder());
      }
      path = owner->folder->path() / absl::StrCat(program.files.size());
      OPTGYM_TRY(is_ir ? Generate(benchmark, path, stop)
                       : Compile(benchmark, source, settings, path, stop));
    }
    program.files.push_back({source.path, path});
  }
  if (program.from_source && !benchmark.sources.empty()) {
    program.codegen = CodegenFlagsOf(benchmark.sources.front());
  }
  return std::shared_ptr<const Program>(owner, &program);
}

Status Frontend::Generate(const Benchmark& benchmark, const fs::path& made,
                          const std::stop_token& stop) const {
  if (cache_.Get(benchmark.digest, made)) return {};
  OPTGYM_ASSIGN(const auto folder, scratch_.NewFolder());
  const Command command{.argv = benchmark.generator,
                        .directory = folder->path(),
                        .readable = {benchmark.generator[0]},
                        .writable = folder->path(),
                        .timeout = bounds_.timeout,
                        .limits = {.memory_bytes = bounds_.memory_bytes + kClangImageBytes},
                        .trusted = benchmark.trusted};
  OPTGYM_ASSIGN(const Outcome outcome, sandbox_.Run(command, stop));
  if (!outcome.succeeded()) {
    return Error{Code::kInvalidArgument, "BAD_PROGRAM",
                 absl::StrCat("the generator of ", benchmark.name, " ", outcome.Describe(),
                              "; try another seed")};
  }
  OPTGYM_TRY(WriteFile(made, outcome.output));
  return cache_.Put(benchmark.digest, made);
}

Status Frontend::Compile(const Benchmark& benchmark, const SourceFile& source,
                         const Settings& settings, const fs::path& made,
                         const std::stop_token& stop) const {
  const bool cxx = LanguageOf(source.path) == Language::kCxx;
  OPTGYM_ASSIGN(std::vector<std::string> argv,
                ClangFor(sandbox_.installation(),
                         settings.target.empty() ? TargetOf(source.flags) : settings.target, cxx));
  std::ranges::copy_if(source.flags, std::back_inserter(argv), [&](std::string_view flag) {
    if (flag.starts_with("--target=")) return false;  // ClangFor has said which.
    return !flag.starts_with("-std=") || absl::StrContains(flag, "++") == cxx;
  });
  if (settings.line_tables) {
    argv.insert(argv.end(), {"-gline-tables-only", "-fdebug-compilation-dir=."});
  }
  const bool generated = !benchmark.generator.empty();
  const bool like_a_flag = source.path.starts_with('-') || source.path.starts_with('@');
  argv.insert(argv.end(),
              {"-" + settings.level, "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-w",
               "-ferror-limit=3", "-fno-crash-diagnostics", "-x", cxx ? "c++" : "c",
               generated ? "-" : (like_a_flag ? "./" : "") + source.path});

  const std::string key = Sha256(benchmark.digest + absl::StrJoin(argv, "\n")) + ".bc";
  if (cache_.Get(key, made)) return {};

  OPTGYM_ASSIGN(const auto folder, scratch_.NewFolder());
  const fs::path input = generated ? folder->path() / "generated" : fs::path();
  if (generated) OPTGYM_TRY(Generate(benchmark, input, stop));
  argv.insert(argv.end(), {"-o", folder->path() / "made.bc"});
  const Command command{
      .argv = argv,
      .directory = benchmark.root,
      .writable = folder->path(),
      .input = input,
      .environment = {{"SOURCE_DATE_EPOCH", "0"}},  // Fixes __DATE__ and __TIME__.
      .timeout = bounds_.timeout,
      .output_bytes = kLargestBitcode,
      .limits = {.memory_bytes = bounds_.memory_bytes + kClangImageBytes},
      .trusted = benchmark.trusted};
  OPTGYM_ASSIGN(const Outcome outcome, sandbox_.Run(command, stop));
  if (!outcome.succeeded()) return CompileFailure(source.path, outcome);
  OPTGYM_TRY(Move(folder->path() / "made.bc", made));
  return cache_.Put(key, made);
}

}  // namespace optgym
