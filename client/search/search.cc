#include "client/search/search.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "client/search/minimise.h"
#include "client/search/real_build.h"
#include "service/datasets/catalog/record.h"
#include "service/sandbox/installation.h"

namespace optgym::search {
namespace {

using std::chrono::duration;
using std::chrono::duration_cast;

constexpr double kMinimisingShare = 0.1;
constexpr int kPatienceInBaselines = 12;
constexpr auto kLeastPatience = std::chrono::seconds(2);
constexpr int kFinalRuns = 41;

// The search of one program, from its baseline to its Finding. It owns the Judge and the Space, and
// borrows the connection, the goal and the settings. For one thread.
class Searcher {
 public:
  Searcher(const Connection& connection, const Goal& goal, const Program& program,
           const Settings& settings)
      : goal_(goal),
        settings_(settings),
        judge_(connection, goal, program.benchmark),
        finding_{program} {}

  Result<Finding> Go() {
    OPTGYM_TRY(Prepare());
    const Clock::time_point began = Clock::now();
    const auto until = [&](double share) {
      return Budget{
          began + duration_cast<Clock::duration>(duration<double>(settings_.seconds * share)),
          settings_.interrupted};
    };
    const bool minimises = settings_.strategy.minimises && !goal_.hints.timed();
    BestCandidates record(first_);
    Chance chance(settings_.seed);
    const auto strategy = settings_.strategy.make({*space_, chance, record.best()});
    const auto show = [&](const BestCandidates& now) {
      settings_.show(SecondsSince(began), now.candidates(),
                     std::min(now.best()[0].cost, finding_.baseline) / finding_.baseline);
    };
    OPTGYM_TRY(Explore({judge_, *strategy, record, until(minimises ? 1 - kMinimisingShare : 1),
                        patience_, finding_.checked, show}));
    OPTGYM_ASSIGN(Scored best, SoundBest(record));
    if (minimises) {
      OPTGYM_ASSIGN(const Scored least, Minimise(judge_, *space_, best, until(1)));
      OPTGYM_ASSIGN(const bool sound, finding_.checked ? IsSound(judge_, least.candidate) : true);
      if (sound) best = least;
    }
    OPTGYM_TRY(Conclude(std::move(best)));
    finding_.rejected = record.rejected();
    finding_.candidates = record.candidates();
    if (const auto [failed, why] = judge_.Failures(); 2 * failed > finding_.candidates) {
      absl::StrAppend(&finding_.warnings, "optgym: most candidates failed, the last because ", why,
                      "\n");
    }
    finding_.progress = record.progress();
    finding_.seconds = SecondsSince(began);
    finding_.interrupted = settings_.interrupted;
    return finding_;
  }

 private:
  // Measures the baseline, and finds out whether the program can be checked.
  Status Prepare() {
    OPTGYM_ASSIGN(space_, goal_.has_default() ? DecisionSpace(judge_)
                                              : SequenceSpace(goal_, settings_.learned));
    OPTGYM_TRY(judge_.Observe({}, {}));
    if (CanBuild(goal_, finding_.program)) {
      OPTGYM_ASSIGN(stock_, Build(goal_, finding_.program, {}));
    }
    const Clock::time_point began = Clock::now();
    first_.candidate = space_->Baseline();
    OPTGYM_ASSIGN(finding_.baseline, judge_.Measure(first_.candidate, goal_.hints.cost()));
    patience_ =
        std::max<Clock::duration>(kLeastPatience, kPatienceInBaselines * (Clock::now() - began));
    first_.cost = finding_.baseline = goal_.hints.timed() ? 1 : finding_.baseline;
    if (!goal_.hints.baseline().empty()) {
      OPTGYM_ASSIGN(finding_.baseline, judge_.Measure({}, goal_.hints.baseline()));
    }
    finding_.unchecked_because = "this environment runs no programs";
    if (goal_.hints.check().empty()) return {};
    finding_.unchecked_because = "the program has no way to run, or is for another target";
    if (!goal_.hints.checkable().empty()) {
      OPTGYM_ASSIGN(const double checkable, judge_.Measure({}, goal_.hints.checkable()));
      if (checkable == 0) return {};
    }
    const auto check = judge_.Observe(first_.candidate, {goal_.hints.check()});
    finding_.checked = check.ok();
    finding_.unchecked_because = check.ok() ? "" : check.error().message;
    return {};
  }

  Result<Scored> SoundBest(BestCandidates& record) {
    for (const Scored& each : std::vector(record.best())) {
      if (each.cost >= record.sound().cost) break;
      OPTGYM_ASSIGN(const bool sound, finding_.checked ? IsSound(judge_, each.candidate) : true);
      if (sound) return each;
      record.Reject(each);
    }
    return record.sound();
  }

  Status Conclude(Scored best) {
    // A candidate whose edits all did nothing is the baseline, whatever time it was lucky to get.
    if (best.candidate == first_.candidate) {
      best = first_;
    } else if (goal_.hints.timed()) {
      OPTGYM_ASSIGN(finding_.timing, judge_.Time(best.candidate, kFinalRuns));
      best.cost = finding_.timing->high < 1 ? finding_.timing->estimate : INFINITY;
    }
    // To a policy, no actions at all means that the file is left to the compiler.
    if (best.candidate.empty() && !goal_.hints.idle_action().empty())
      best.candidate = {goal_.hints.idle_action()};
    if (stock_) {  // What is printed is what a build gives, with all of the user's flags.
      OPTGYM_ASSIGN(const Built built, Build(goal_, finding_.program, best.candidate));
      finding_.baseline = stock_->cost;
      finding_.warnings = built.warnings;
      best.cost = built.cost;
    }
    finding_.improved = best.cost < finding_.baseline;
    finding_.best = std::min(best.cost, finding_.baseline);
    if (best.cost > finding_.baseline || (goal_.hints.timed() && !finding_.improved)) return {};
    finding_.actions = best.candidate;
    if (const std::string& recipe = goal_.hints.recipe(); !recipe.empty()) {
      OPTGYM_ASSIGN(const auto end, judge_.Observe(best.candidate, {recipe}));
      finding_.pipeline = end.observations().at(recipe).text();
    }
    if (!settings_.compare_functions) return {};
    OPTGYM_ASSIGN(finding_.functions, CompareFunctions(judge_, first_.candidate, best.candidate));
    return {};
  }

  const Goal& goal_;
  const Settings& settings_;
  Judge judge_;
  Finding finding_;
  std::unique_ptr<Space> space_;
  Scored first_;
  std::optional<Built> stock_;  // Where the program can be built here.
  Clock::duration patience_{};
};

}  // namespace

Result<Finding> Search(const Connection& connection, const Goal& goal, const Program& program,
                       const Settings& settings) {
  return Searcher(connection, goal, program, settings).Go();
}

Result<std::vector<Candidate>> LoadLearned(const Goal& goal, const std::string& path) try {
  if (goal.hints.learned_set().empty()) return std::vector<Candidate>();
  const fs::path shipped = Installation::OfThisProgram().Models() / "sequences-v1.json";
  OPTGYM_ASSIGN(const nlohmann::json sets,
                ReadVersioned(path.empty() ? shipped : fs::path(path), 1));
  return sets.value(goal.hints.learned_set(), std::vector<Candidate>());
} catch (const nlohmann::json::exception& error) {
  return Error{Code::kDataLoss, "BAD_RECORD", path + " is no set of sequences: " + error.what()};
}

}  // namespace optgym::search
