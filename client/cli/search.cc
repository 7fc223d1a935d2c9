// `optgym search`, and `optgym demo`, which is one such search.

#include "client/search/search.h"

#include <unistd.h>

#include <csignal>

#include "absl/flags/flag.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "client/cc/sequences.h"
#include "client/cli/subcommand.h"
#include "client/search/output.h"
#include "client/search/real_build.h"
#include "datasets/benchmark.h"
#include "datasets/import/words.h"
#include "datasets/paths.h"
#include "datasets/record.h"
#include "service/env/names.h"

ABSL_DECLARE_FLAG(std::string, cflags);
ABSL_DECLARE_FLAG(std::string, args);
ABSL_DECLARE_FLAG(std::string, stdin_file);
ABSL_DECLARE_FLAG(std::string, split);
ABSL_FLAG(std::string, reward, "",
          "What to improve: ObjectSize, Runtime or any other. By default the environment's first, "
          "IrInstructionCount.");
ABSL_FLAG(double, seconds, 20, "How long to search each program, once it is compiled.");
ABSL_FLAG(std::string, env, "llvm-passes", "The environment.");
ABSL_FLAG(std::string, options, "", "Its options, as in 'level=O2 target=aarch64-linux-gnu'.");
ABSL_FLAG(std::string, strategy, "evolve", "evolve, learned, random, greedy or epsilon-greedy.");
ABSL_FLAG(uint64_t, seed, 0, "For the strategy's random choices.");
ABSL_FLAG(std::string, sequences, "", "A set of learned sequences, in place of the shipped one.");
ABSL_FLAG(std::string, save, "", "Keeps the results in this file, as a policy for `optgym cc`.");
ABSL_FLAG(std::string, report, "", "Writes an HTML report to this file.");

namespace optgym {
namespace {

using search::Finding;
using search::Goal;

constexpr const char* kDemoProgram = "libs-v1/xxhash";  // Of the test split.
constexpr double kMostSeconds = 1e8;

std::atomic<bool> interrupted = false;

// The first Ctrl-C ends the search with its best so far, and a second the program.
void CatchInterrupts() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

// One line that is rewritten on a terminal, and elsewhere a line every few seconds.
class Progress {
 public:
  explicit Progress(std::string label) : label_(std::move(label)) {}
  Progress(const Progress&) = delete;
  ~Progress() {
    if (terminal_) absl::FPrintF(stderr, "\r\33[K");
  }

  void Show(double seconds, int64_t candidates, double share) {
    if (!terminal_ && seconds < shown_ + 5) return;
    shown_ = seconds;
    absl::FPrintF(stderr, "%s%s: %.0f s, %d candidates, %.3f of the baseline%s",
                  terminal_ ? "\r\33[K" : "", label_, seconds, candidates, share,
                  terminal_ ? "" : "\n");
  }

 private:
  const std::string label_;
  const bool terminal_ = isatty(STDERR_FILENO) != 0;
  double shown_ = 0;
};

Result<Options> ReadOptions() {
  OPTGYM_ASSIGN(const auto words, SplitWords(absl::GetFlag(FLAGS_options)));
  Options options;
  for (const std::string& word : words) {
    if (word.find('=') == std::string::npos)
      return BadFlag("--options: " + Quote(word) + " is not NAME=VALUE");
    options.insert(
        std::pair<std::string, std::string>(absl::StrSplit(AsUtf8(word), absl::MaxSplits('=', 1))));
  }
  return options;
}

Result<search::Inputs> ReadInputs() {
  search::Inputs inputs{.split = absl::GetFlag(FLAGS_split)};
  OPTGYM_ASSIGN(inputs.cflags, SplitWords(absl::GetFlag(FLAGS_cflags)));
  OPTGYM_ASSIGN(inputs.args, SplitWords(absl::GetFlag(FLAGS_args)));
  if (const std::string file = absl::GetFlag(FLAGS_stdin_file); !file.empty()) {
    OPTGYM_ASSIGN(inputs.input, ReadFile(file));
    if (!IsUtf8(inputs.input)) {
      return BadFlag(
          "--stdin-file is not UTF-8; for binary input, use `optgym datasets import` first");
    }
  }
  return inputs;
}

// Before any time is spent, and before a mistyped flag can overwrite a source file.
Status CheckOutputs(const Goal& goal, const std::vector<std::string>& words) {
  const std::string save = absl::GetFlag(FLAGS_save);
  const std::string report = absl::GetFlag(FLAGS_report);
  if (!report.empty() && (!absl::EndsWithIgnoreCase(report, ".html") || report == save)) {
    return BadFlag("--report is " + Quote(report) + "; give it a .html file of its own");
  }
  if (save.empty()) return {};
  if (IsFolder(save)) return BadFlag("--save: " + Quote(save) + " is a folder; name a file");
  for (const std::string& word : words) {
    if (IsFile(word) && LanguageOf(word) == Language::kIr) {
      return BadFlag("--save: a policy applies to source files, and " + Quote(word) + " is IR");
    }
  }
  if (goal.cost.starts_with("IrInstruction")) {
    absl::FPrintF(stderr,
                  "optgym: fewer IR instructions can make a larger object; for a build, use "
                  "--reward ObjectSize\n");
  }
  return {};
}

// What --save holds already, so that a project can be searched a part at a time.
Result<Sequences> OpenPolicy(const Goal& goal) {
  Sequences fresh = search::PolicyFor(goal);
  const std::string path = absl::GetFlag(FLAGS_save);
  if (!IsFile(path)) return fresh;
  OPTGYM_ASSIGN(const std::string text, ReadFile(path));
  if (text.empty()) return fresh;
  const Result<Sequences> old = Sequences::Parse(text);
  if (!old.ok() || old->env != fresh.env || old->options != fresh.options) {
    return BadFlag("--save: " + path +
                   " is there already, and is no policy for this environment and its options; "
                   "remove it, or choose another name");
  }
  fresh.files = old->files;
  return fresh;
}

// After each program, so that a long search that is killed keeps most of its work.
Status Keep(const Goal& goal, const std::vector<Finding>& findings, Sequences& policy) {
  if (!findings.empty()) {
    const Finding& last = findings.back();
    policy.files[last.program.source] = last.improved ? *last.actions : search::Candidate();
  }
  if (const std::string path = absl::GetFlag(FLAGS_save); !path.empty())
    OPTGYM_TRY(policy.Save(path));
  const std::string report = absl::GetFlag(FLAGS_report);
  return report.empty() ? Status() : WriteFile(report, search::AsHtml(goal, findings));
}

Status SearchAll(const Connection& connection, const Goal& goal,
                 const std::vector<search::Program>& programs, search::Settings settings) {
  OPTGYM_ASSIGN(Sequences policy, OpenPolicy(goal));
  std::vector<Finding> findings;
  OPTGYM_TRY(Keep(goal, findings, policy));  // A path that can't be written is told at once.
  CatchInterrupts();
  size_t failed = 0;
  for (auto program = programs.begin(); program != programs.end() && !interrupted; ++program) {
    const Result<Finding> finding = [&] {
      Progress progress(program->label);
      settings.show = std::bind_front(&Progress::Show, &progress);
      return search::Search(connection, goal, *program, settings);
    }();
    if (!finding.ok() && (programs.size() == 1 || finding.error().code == Code::kUnavailable))
      return finding.error();
    if (!finding.ok()) {
      absl::FPrintF(stderr, "optgym: %s: %s\n", program->label, finding.error().message);
      ++failed;
      continue;
    }
    absl::FPrintF(stderr, "%s", finding->warnings);
    absl::PrintF("%s", absl::GetFlag(FLAGS_json)
                           ? search::AsJsonLine(goal, *finding, settings.strategy.name)
                           : search::AsText(goal, *finding));
    std::fflush(stdout);
    findings.push_back(*finding);
    OPTGYM_TRY(Keep(goal, findings, policy));
  }
  if (findings.size() > 1)
    absl::FPrintF(absl::GetFlag(FLAGS_json) ? stderr : stdout, "%s\n",
                  search::Summary(goal, findings));
  if (failed == 0) return {};
  return Error{Code::kFailedPrecondition, "BAD_PROGRAM",
               absl::StrFormat("%d of %d programs could not be searched", failed, programs.size())};
}

Status Search(const std::vector<std::string>& words) {
  if (words.empty()) return BadFlag("name a file, a benchmark or a dataset to search; see --help");
  const double seconds = absl::GetFlag(FLAGS_seconds);
  if (!(seconds > 0 && seconds < kMostSeconds))
    return BadFlag("--seconds must be above 0, and under three years");
  const std::string name = absl::GetFlag(FLAGS_strategy);
  const auto* strategy = std::ranges::find(search::kStrategies, name, &search::StrategyEntry::name);
  if (strategy == search::kStrategies.end())
    return BadFlag(UnknownName("strategy", name, NamesOf(search::kStrategies), ""));
  OPTGYM_ASSIGN(const Options options, ReadOptions());
  OPTGYM_ASSIGN(const search::Inputs inputs, ReadInputs());
  OPTGYM_ASSIGN(const Connection connection, Connection::Open());
  OPTGYM_ASSIGN(const Goal goal, Goal::For(connection, AsUtf8(absl::GetFlag(FLAGS_env)),
                                           absl::GetFlag(FLAGS_reward), options));
  OPTGYM_ASSIGN(auto learned, search::LoadLearned(goal, absl::GetFlag(FLAGS_sequences)));
  if (name == "learned" && learned.empty()) {
    return BadFlag("there are no learned sequences for " + goal.reward + " in " + goal.env.name() +
                   "; see --sequences, or use another strategy");
  }
  OPTGYM_TRY(CheckOutputs(goal, words));
  for (const std::string& flag : search::IgnoredFlags(goal, inputs)) {
    absl::FPrintF(
        stderr,
        "optgym: the search itself gives %s only to the preprocessor, so it may miss gains; "
        "set a level or a target with --options\n",
        Quote(flag));
  }
  std::vector<search::Program> programs;
  for (const std::string& word : words) {
    OPTGYM_ASSIGN(const auto found, search::FindPrograms(connection, goal, word, inputs));
    programs.insert(programs.end(), found.begin(), found.end());
  }
  return SearchAll(connection, goal, programs,
                   {*strategy, seconds, absl::GetFlag(FLAGS_seed), std::move(learned),
                    !absl::GetFlag(FLAGS_report).empty(), interrupted});
}

Status Demo(const std::vector<std::string>& words) {
  absl::FPrintF(stderr, "Compiling, and then searching for %g s\n", absl::GetFlag(FLAGS_seconds));
  return Search(words.empty() ? std::vector<std::string>{kDemoProgram} : words);
}

std::vector<std::string> SharedFlags() {
  std::vector<std::string> flags = Connection::Flags();
  flags.insert(flags.end(), {"json", "cflags", "args", "stdin_file", "split"});
  return flags;
}

}  // namespace

Subcommand SearchCommand() {
  return {"search",
          "PROGRAM...",
          "Finds the choices that make files, benchmarks or datasets smaller or quicker.",
          __FILE__,
          SharedFlags(),
          Search};
}

Subcommand DemoCommand() {
  return {"demo",   "[PROGRAM]",   "Shrinks a real program, and prints the result beside -Oz.",
          __FILE__, SharedFlags(), Demo};
}

}  // namespace optgym
