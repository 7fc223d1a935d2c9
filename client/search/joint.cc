#include "client/search/joint.h"

#include "client/search/explore.h"

namespace optgym::search {
namespace {

// The file's choices get some slices of the time that is left. They get more, up to a limit, while
// each slice gains about what one would for single functions.
constexpr int kSlices = 8;
constexpr int kFewestFileSlices = 4;
constexpr int kMostFileSlices = 6;
constexpr double kGoodSlice = 0.005;  // As a share of the cost.

}  // namespace

Result<Weighed> JointSearch::Weigh(Choices choices) {
  OPTGYM_ASSIGN(Parts parts, setup_.judge.Weigh(choices.AsMoves(setup_.judge.goal())));
  return Weighed{std::move(choices), std::move(parts)};
}

Status JointSearch::Begin() {
  OPTGYM_ASSIGN(sound_, Weigh({.pipelines = setup_.space.Baseline()}));
  if (!std::isfinite(sound_.parts.cost))
    return Error{Code::kFailedPrecondition, "BAD_PROGRAM", setup_.judge.Failures().second};
  least_ = first_cost_ = std::max(sound_.parts.cost, 1.0);
  if (setup_.saved.empty()) return StartFrom(sound_);
  Choices choices = Choices::From(setup_.judge.goal(), setup_.saved);
  OPTGYM_ASSIGN(Weighed saved, Weigh(choices));
  if (!std::isfinite(saved.parts.cost)) {  // One of its functions may be gone by then.
    choices.own.clear();
    OPTGYM_ASSIGN(saved, Weigh(choices));
  }
  saved.gains.of(Kind::kSaved) = first_cost_ - saved.parts.cost;
  OPTGYM_TRY(StartFrom(saved.parts.cost < first_cost_ ? saved : sound_));
  return Settle();
}

Status JointSearch::StartFrom(const Weighed& weighed) {
  const Goal& goal = setup_.judge.goal();
  Weighed of_file = weighed;
  if (!of_file.choices.own.empty()) {
    of_file.choices.own.clear();
    OPTGYM_ASSIGN(of_file, Weigh(of_file.choices));
    of_file.gains.of(Kind::kSaved) = first_cost_ - of_file.parts.cost;
  }
  OPTGYM_ASSIGN(CallFlips flips, CallFlips::For(setup_.judge));
  functions_start_ = of_file.parts.cost;
  of_file_ = std::make_unique<FileStage>(goal, goal.has_pipelines() ? &setup_.space : nullptr,
                                         std::move(flips), chance_, std::move(of_file));
  of_functions_ = std::make_unique<FunctionStage>(goal, chance_, weighed, Moves());
  return {};
}

Status JointSearch::Run(const Budget& budget, const std::function<void()>& show) {
  const Goal& goal = setup_.judge.goal();
  const bool by_function = !goal.hints.function_actions().empty();
  for (int64_t before = -1;
       !budget.spent() && std::exchange(before, compilations_) != compilations_;) {
    OPTGYM_TRY(by_function ? RunFileStage(budget, show) : RunStage(*of_file_, budget, show));
    if (of_file_->best().parts.cost < functions_start_) {
      functions_start_ = of_file_->best().parts.cost;
      of_functions_ = std::make_unique<FunctionStage>(goal, chance_, of_file_->best(),
                                                      of_functions_->best().choices.own);
    }
    of_functions_->Persist();
    OPTGYM_TRY(RunStage(*of_functions_, budget, show));
    OPTGYM_TRY(Settle());
  }
  return {};
}

Status JointSearch::RunFileStage(const Budget& budget, const std::function<void()>& show) {
  const Clock::time_point began = Clock::now();
  const Clock::duration slice = (budget.end - began) / kSlices;
  OPTGYM_TRY(
      RunStage(*of_file_, {began + ((kFewestFileSlices - 1) * slice), budget.interrupted}, show));
  for (int slices = kFewestFileSlices; slices <= kMostFileSlices; ++slices) {
    const double before = of_file_->best().parts.cost;
    const Budget more{began + (slices * slice), budget.interrupted};
    if (more.spent()) continue;
    OPTGYM_TRY(RunStage(*of_file_, more, show));
    if (of_file_->best().parts.cost > (1 - kGoodSlice) * before) break;
  }
  return {};
}

Status JointSearch::RunStage(Stage& stage, const Budget& budget,
                             const std::function<void()>& show) {
  Lanes lanes(setup_.judge);
  const auto next = [&]() -> std::optional<Lanes::Trial> {
    std::optional<Stage::Trial> trial = stage.Next();
    if (!trial) return std::nullopt;
    return [&, taken = *std::move(trial)]() mutable {
      const Status status = Try(taken, &lanes, Clock::now() + setup_.patience);
      least_ = std::min(least_, stage.best().parts.cost);
      return status;
    };
  };
  OPTGYM_TRY(lanes.Run(setup_.judge.goal().cores, budget, next, show));
  // What the last trial has found needs one more, for which nearly all is in the cache.
  if (std::optional<Stage::Trial> last = budget.interrupted ? std::nullopt : stage.NextToConfirm())
    OPTGYM_TRY(Try(*last, nullptr, Clock::now() + setup_.patience));
  least_ = std::min(least_, stage.best().parts.cost);
  return {};
}

Status JointSearch::Try(Stage::Trial& trial, Lanes* lanes, Clock::time_point deadline) {
  const Clock::time_point began = Clock::now();
  const auto weigh = [&] {
    return setup_.judge.Weigh(trial.choices.AsMoves(setup_.judge.goal()), deadline);
  };
  OPTGYM_ASSIGN(Parts parts, lanes != nullptr ? lanes->Unlocked(weigh) : weigh());
  ++compilations_;
  Effort& effort = efforts_.of(trial.kind);
  effort.scored += std::isfinite(parts.cost) ? trial.scores : 0;
  effort.seconds += SecondsSince(began);
  trial.learn(std::move(parts), SecondsSince(began));
  return {};
}

Status JointSearch::Settle() {
  bool went_wrong = false;
  for (const Weighed* each : {&of_functions_->best(), &of_file_->best()}) {
    if (std::pair(each->parts.cost, each->choices.count()) >=
        std::pair(sound_.parts.cost, sound_.choices.count()))
      continue;
    Moves moves = each->choices.AsMoves(setup_.judge.goal());
    OPTGYM_ASSIGN(const bool sound, setup_.checks ? IsSound(setup_.judge, moves) : true);
    if (sound) sound_ = *each;
    if (!sound) rejected_.push_back(std::move(moves));
    went_wrong |= !sound;
  }
  least_ = sound_.parts.cost;
  return went_wrong ? StartFrom(sound_) : Status();
}

}  // namespace optgym::search
