// `optgym search`, and `optgym demo`, which is one such search.

#include "client/search/search.h"

#include <unistd.h>

#include <csignal>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "client/cc/sequences.h"
#include "client/cli/commands.h"
#include "client/search/output.h"
#include "client/search/real_build.h"
#include "service/base/files/paths.h"
#include "service/base/names.h"
#include "service/datasets/catalog/benchmark.h"
#include "service/datasets/catalog/record.h"
#include "service/datasets/import/words.h"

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

// Shows how far a search is: in one line that is rewritten on a terminal, and elsewhere in a line
// every few seconds. For one thread.
class SearchProgress {
 public:
  explicit SearchProgress(std::string label) : label_(std::move(label)) {}
  SearchProgress(const SearchProgress&) = delete;
  ~SearchProgress() {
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

Result<Options> ReadOptions(const SearchFlags& flags) {
  OPTGYM_ASSIGN(const auto words, SplitWords(flags.options));
  Options options;
  for (const std::string& word : words) {
    if (word.find('=') == std::string::npos)
      return BadFlag("--options: " + Quote(word) + " is not NAME=VALUE");
    options.insert(
        std::pair<std::string, std::string>(absl::StrSplit(AsUtf8(word), absl::MaxSplits('=', 1))));
  }
  return options;
}

Result<search::Inputs> ReadInputs(const SearchFlags& flags) {
  search::Inputs inputs{.split = flags.inputs.split};
  OPTGYM_ASSIGN(inputs.cflags, SplitWords(flags.inputs.cflags));
  OPTGYM_ASSIGN(inputs.args, SplitWords(flags.inputs.args.value_or("")));
  if (const std::string file = flags.inputs.stdin_file.value_or(""); !file.empty()) {
    OPTGYM_ASSIGN(inputs.input, ReadFile(file));
    if (!IsUtf8(inputs.input)) {
      return BadFlag(
          "--stdin-file is not UTF-8; for binary input, use `optgym datasets import` first");
    }
  }
  return inputs;
}

// Before any time is spent, and before a mistyped flag can overwrite a source file.
Status CheckOutputs(const SearchFlags& flags, const Goal& goal, const Words& words) {
  const std::string& save = flags.save;
  const std::string& report = flags.report;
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
  if (!goal.hints.caveat().empty()) absl::FPrintF(stderr, "optgym: %s\n", goal.hints.caveat());
  return {};
}

// What --save holds already, so that a project can be searched a part at a time.
Result<Sequences> OpenPolicy(const SearchFlags& flags, const Goal& goal) {
  Sequences fresh = search::PolicyFor(goal);
  const std::string& path = flags.save;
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
Status Keep(const SearchFlags& flags, const Goal& goal, const std::vector<Finding>& findings,
            Sequences& policy) {
  if (!findings.empty()) {
    const Finding& last = findings.back();
    policy.files[last.program.source] = last.improved ? *last.actions : search::Candidate();
  }
  if (const std::string& path = flags.save; !path.empty()) OPTGYM_TRY(policy.Save(path));
  const std::string& report = flags.report;
  return report.empty() ? Status() : WriteFile(report, search::AsHtml(goal, findings));
}

Status SearchAll(const SearchFlags& flags, const Connection& connection, const Goal& goal,
                 const std::vector<search::Program>& programs, search::Settings settings) {
  OPTGYM_ASSIGN(Sequences policy, OpenPolicy(flags, goal));
  std::vector<Finding> findings;
  OPTGYM_TRY(Keep(flags, goal, findings, policy));  // A path that can't be written is told at once.
  CatchInterrupts();
  size_t failed = 0;
  for (auto program = programs.begin(); program != programs.end() && !interrupted; ++program) {
    const Result<Finding> finding = [&] {
      SearchProgress progress(program->label);
      settings.show = std::bind_front(&SearchProgress::Show, &progress);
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
    absl::PrintF("%s", flags.json ? search::AsJsonLine(goal, *finding, settings.strategy.name)
                                  : search::AsText(goal, *finding));
    std::fflush(stdout);
    findings.push_back(*finding);
    OPTGYM_TRY(Keep(flags, goal, findings, policy));
  }
  if (findings.size() > 1)
    absl::FPrintF(flags.json ? stderr : stdout, "%s\n", search::Summary(goal, findings));
  if (failed == 0) return {};
  return Error{Code::kFailedPrecondition, "BAD_PROGRAM",
               absl::StrFormat("%d of %d programs could not be searched", failed, programs.size())};
}

}  // namespace

Status SearchCommand(const SearchFlags& flags, const Words& words) {
  const double seconds = flags.seconds;
  if (!(seconds > 0 && seconds < kMostSeconds))
    return BadFlag("--seconds must be above 0, and under three years");
  const std::string& name = flags.strategy;
  const auto* strategy = std::ranges::find(search::kStrategies, name, &search::StrategyEntry::name);
  if (strategy == search::kStrategies.end())
    return BadFlag(UnknownName("strategy", name, NamesOf(search::kStrategies), ""));
  OPTGYM_ASSIGN(const Options options, ReadOptions(flags));
  OPTGYM_ASSIGN(const search::Inputs inputs, ReadInputs(flags));
  OPTGYM_ASSIGN(const Connection connection, Connection::Open(flags.connection));
  OPTGYM_ASSIGN(const Goal goal, Goal::For(connection, AsUtf8(flags.env), flags.reward, options));
  OPTGYM_ASSIGN(auto learned, search::LoadLearned(goal, flags.sequences));
  if (name == "learned" && learned.empty()) {
    return BadFlag("there are no learned sequences for " + goal.reward + " in " + goal.env.name() +
                   "; see --sequences, or use another strategy");
  }
  OPTGYM_TRY(CheckOutputs(flags, goal, words));
  for (const std::string& flag : search::IgnoredFlags(goal, inputs)) {
    absl::FPrintF(
        stderr,
        "optgym: the search itself gives %s only to the preprocessor, so it may miss gains; "
        "set a level or a target with --options\n",
        Quote(flag));
  }
  std::vector<search::Program> programs;
  if (words.empty()) {
    if (goal.env.endings_size() + goal.env.generators_size() > 0)
      return BadFlag("name a file, a benchmark or a dataset to search; see --help");
    programs.push_back({goal.env.name()});
  }
  for (const std::string& word : words) {
    OPTGYM_ASSIGN(const auto found, search::FindPrograms(connection, goal, word, inputs));
    programs.insert(programs.end(), found.begin(), found.end());
  }
  return SearchAll(
      flags, connection, goal, programs,
      {*strategy, seconds, flags.seed, std::move(learned), !flags.report.empty(), interrupted});
}

Status DemoCommand(const SearchFlags& flags, const Words& words) {
  absl::FPrintF(stderr, "Compiling, and then searching for %g s\n", flags.seconds);
  return SearchCommand(flags, words.empty() ? Words{kDemoProgram} : words);
}

}  // namespace optgym
