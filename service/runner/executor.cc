#include "service/runner/executor.h"

#include <elf.h>

#include <cstring>
#include <map>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "service/env/spaces.h"
#include "service/runner/clang.h"

namespace optgym {
namespace {

constexpr int64_t kLargestProgram = int64_t{2} << 30;

bool IsForHost(const std::string& object) {
  Elf64_Ehdr header{};
  std::memcpy(&header, object.data(), std::min(sizeof header, object.size()));
  return object.starts_with(ELFMAG) && header.e_machine == EM_X86_64;
}

// For IR, which doesn't say what language it came from.
bool UsesCxxRuntime(std::string_view object) {
  using std::string_view_literals::operator""sv;
  return absl::StrContains(object, "\0_Z"sv) || absl::StrContains(object, "\0__cxa_"sv) ||
         absl::StrContains(object, "__gxx_personality");
}

// Digests what a program left in `folder`, and takes the count out. Links are not followed.
Status Collect(const fs::path& folder, Run& run) {
  std::map<std::string, std::string> digests;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    if (!fs::is_regular_file(entry->symlink_status(error))) continue;
    OPTGYM_ASSIGN(const std::string bytes, ReadFile(entry->path()));
    const std::string name = entry->path().lexically_relative(folder);
    if (name == kCostFile && bytes.size() == sizeof(int64_t)) {
      std::memcpy(&run.counted_cost.emplace(), bytes.data(), bytes.size());
    } else {
      digests[name] = Sha256(bytes);
    }
  }
  for (const auto& [name, digest] : digests) run.files = Sha256(run.files + name + digest);
  return {};
}

}  // namespace

Result<Outcome> Executor::RunTool(std::vector<std::string> argv, const Executable& program,
                                  const std::stop_token& stop) const {
  const Command command{
      .argv = std::move(argv),
      .directory = program.folder->path(),
      .writable = program.folder->path(),
      .timeout = bounds_.link_timeout,
      .output_bytes = kLargestProgram,
      .limits = {.memory_bytes = bounds_.memory_bytes + kClangImageBytes, .may_fork = true},
      .trusted = program.trusted};
  OPTGYM_ASSIGN(Outcome outcome, sandbox_.Run(command, stop));
  if (outcome.succeeded()) return outcome;
  return Error{Code::kFailedPrecondition, "LINK_FAILED",
               absl::StrCat("the program does not link; it may lack `main`, or a library in its "
                            "flags, as in -lm. The linker ",
                            outcome.Describe(), ": ", absl::StripAsciiWhitespace(outcome.errors))};
}

Result<Executable> Executor::Link(const std::string& object, const LinkSettings& settings,
                                  const std::stop_token& stop) const {
  Executable program{.for_host = IsForHost(object),
                     .sanitized = !settings.sanitizer.empty(),
                     .trusted = settings.trusted};
  OPTGYM_ASSIGN(program.folder, scratch_.NewFolder());
  OPTGYM_TRY(WriteFile(program.folder->path() / "program.o", object));
  const Installation& installation = sandbox_.installation();
  std::vector<std::string> argv;
  if (program.for_host) {
    argv = {installation.Tool(settings.cxx || UsesCxxRuntime(object) ? "clang++" : "clang"),
            "program.o"};
    for (const std::string& library : settings.libraries) argv.push_back("-l" + library);
    if (!settings.complete) argv.emplace_back("-Wl,--unresolved-symbols=ignore-all");
    if (program.sanitized) argv.push_back("-fsanitize=" + settings.sanitizer);
  } else {
    argv = {installation.Tool("ld.lld"), "program.o", "--threads=1", "--entry=0",
            "--unresolved-symbols=ignore-all"};
  }
  argv.emplace_back(settings.position_independent ? "-pie" : "-no-pie");
  argv.insert(argv.end(), {"-o", program.path().filename()});
  OPTGYM_ASSIGN(const Outcome outcome, RunTool(std::move(argv), program, stop));
  program.link_seconds = outcome.wall_seconds;
  return program;
}

Result<int64_t> Executor::TextSize(const Executable& program, const std::stop_token& stop) const {
  OPTGYM_ASSIGN(
      const Outcome outcome,
      RunTool({sandbox_.installation().Tool("llvm-size"), program.path()}, program, stop));
  int64_t text = 0;
  std::istringstream(outcome.output.substr(outcome.output.find('\n') + 1)) >> text;
  return text;
}

Result<Run> Executor::Execute(const Executable& program, const Job& job,
                              const std::stop_token& stop) const {
  if (!program.for_host) {
    return Error{Code::kFailedPrecondition, "NOT_RUNNABLE",
                 "only programs for x86-64 Linux can be run; leave the option target out"};
  }
  OPTGYM_ASSIGN(const auto scratch, scratch_.NewFolder());
  const fs::path folder = scratch->path() / "run";
  OPTGYM_TRY(MakeFolder(folder));
  for (const std::string& file : job.files) {
    OPTGYM_ASSIGN(const std::string bytes, ReadFile(job.root / file));
    OPTGYM_TRY(WriteFile(folder / file, bytes));
  }
  Command command{
      .argv = {program.path()},
      .directory = folder,
      .readable = {program.path()},
      .writable = folder,
      .input = scratch->path() / "input",
      .timeout = job.timeout,
      .output_bytes = bounds_.output_bytes,
      .limits = {.memory_bytes = bounds_.memory_bytes, .core = job.core, .plain_name = true},
      .trusted = program.trusted};
  OPTGYM_TRY(WriteFile(command.input, job.input));
  command.argv.insert(command.argv.end(), job.args.begin(), job.args.end());
  if (program.sanitized) {
    // A sanitizer reserves terabytes of addresses, and so must watch the memory itself.
    const std::string options =
        absl::StrCat("detect_leaks=0:symbolize=0:abort_on_error=1:hard_rss_limit_mb=",
                     bounds_.memory_bytes >> 20);
    command.environment = {{"ASAN_OPTIONS", options}, {"MSAN_OPTIONS", options}};
    command.limits.memory_bytes = 0;
    command.needs_proc = true;
  }
  Run run;
  OPTGYM_ASSIGN(run.outcome, sandbox_.Run(command, stop));
  if (run.outcome.end == Outcome::End::kExited) OPTGYM_TRY(Collect(folder, run));
  return run;
}

}  // namespace optgym
