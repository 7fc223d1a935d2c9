#include "client/optimize/module_search.h"

#include <future>

namespace optgym::optimize {
namespace {

constexpr int kPatienceInStarts = 12;

}  // namespace

Result<std::unique_ptr<ModuleSearch>> ModuleSearch::Begin(Setup setup) {
  auto made = std::make_unique<ModuleSearch>();
  made->goal_ = &setup.goal;
  OPTGYM_ASSIGN(made->digests_, setup.judge.DigestsAfter({}));
  const search::Clock::time_point began = search::Clock::now();
  std::vector<std::future<Result<search::Parts>>> weighed;
  weighed.reserve(setup.starts.size());
  for (const search::Candidate& start : setup.starts)
    weighed.push_back(
        std::async(std::launch::async, [&] { return setup.judge.Weigh(PlainMoves(start)); }));
  double least = INFINITY;
  for (size_t i = 0; i < weighed.size(); ++i) {
    OPTGYM_ASSIGN(const search::Parts parts, weighed[i].get());
    if (parts.cost >= least) continue;
    least = parts.cost;
    setup.goal.hints.mutable_baseline_actions()->Assign(setup.starts[i].begin(),
                                                        setup.starts[i].end());
  }
  const search::Clock::duration patience =
      std::chrono::seconds(2) +
      (kPatienceInStarts * (search::Clock::now() - began) / std::ssize(weighed));
  OPTGYM_ASSIGN(auto learned, search::LoadLearned(setup.goal, ""));
  made->space_ = search::SequenceSpace(setup.goal, std::move(learned));
  OPTGYM_ASSIGN(Moves saved, search::WithoutRemoved(
                                 setup.judge, WithoutChanged(setup.saved.moves, setup.saved.digests,
                                                             made->digests_)));
  made->joint_ = std::make_unique<search::JointSearch>(search::JointSearch::Setup{
      setup.judge, *made->space_, setup.seed, patience, /*checks=*/false, std::move(saved),
      setup.shared, std::move(setup.link), std::move(setup.dropped)});
  OPTGYM_TRY(made->joint_->Begin());
  return made;
}

Sequences::Entry ModuleSearch::Best() const {
  Moves moves = joint_->best().choices.AsMoves(*goal_);
  if (moves.empty()) moves = {{goal_->hints.idle_action()}};
  return {moves, DigestsNamedBy(moves, digests_)};
}

void ModuleSearch::AddEffortTo(int64_t& candidates,
                               std::vector<search::GainSource>& sources) const {
  candidates += joint_->compilations();
  sources.resize(search::kKindNames.size());
  for (size_t kind = 0; kind < sources.size(); ++kind) {
    search::GainSource& source = sources[kind];
    source.name = search::kKindNames[kind];
    source.gain += joint_->best().gains[kind];
    source.effort.scored += joint_->efforts()[kind].scored;
    source.effort.seconds += joint_->efforts()[kind].seconds;
  }
}

}  // namespace optgym::optimize
