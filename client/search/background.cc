#include "client/search/background.h"

#include "client/search/messages.h"
#include "client/search/output.h"

namespace optgym::search {
namespace {

constexpr double kUsualSeconds = 20;
constexpr absl::Duration kMoment = absl::Milliseconds(250);

}  // namespace

BackgroundSearch::BackgroundSearch(const Connection& connection, v1::SearchRequest request)
    : thread_([this, &connection, request = std::move(request)] {
        Status status = Run(connection, request);
        const absl::MutexLock lock(mutex_);
        status_ = std::move(status);
        ended_ = true;
      }) {}

Result<v1::SearchResponse> BackgroundSearch::Wait() {
  const absl::MutexLock lock(mutex_);
  mutex_.AwaitWithTimeout(absl::Condition(&ended_), kMoment);
  OPTGYM_TRY(Status(status_));
  return news_;
}

Status BackgroundSearch::Run(const Connection& connection, const v1::SearchRequest& request) {
  const double seconds = request.seconds() == 0 ? kUsualSeconds : request.seconds();
  if (std::isnan(seconds) || seconds < 0 || seconds > kMostSeconds)
    return Error{Code::kInvalidArgument, "BAD_REQUEST",
                 "give from 0 to 600 seconds; `optgym search` can go on for longer"};
  OPTGYM_ASSIGN(const Goal goal, Goal::For(connection, request.env(), request.reward(),
                                           {request.options().begin(), request.options().end()}));
  // To a search, all failed calls are alike. This one says why the program can't be opened.
  v1::EvaluateRequest opening;
  opening.set_env(goal.env.name());
  opening.set_benchmark(request.benchmark());
  opening.mutable_options()->insert(goal.options.begin(), goal.options.end());
  opening.add_candidates();
  OPTGYM_TRY(connection.Evaluate(opening, [](const v1::EvaluateResponse&) {}));
  OPTGYM_ASSIGN(const StrategyEntry* strategy, StrategyFor(goal, ""));
  OPTGYM_ASSIGN(auto learned, LoadLearned(goal, ""));
  const Settings settings{*strategy, 0, std::move(learned), false, stopped_};
  const auto show = [this](double spent, int64_t candidates, double share) {
    const absl::MutexLock lock(mutex_);
    news_.set_seconds(spent);
    news_.set_candidates(static_cast<int32_t>(candidates));
    news_.set_share(share);
  };
  OPTGYM_ASSIGN(const Finding finding,
                Searcher(connection, goal, {request.benchmark(), request.benchmark()}, settings, {})
                    .Turn(seconds, show));
  show(finding.seconds, finding.candidates, 1 / finding.gain().value_or(1));
  const absl::MutexLock lock(mutex_);
  news_.set_summary(AsUtf8(AsText(goal, finding)));
  news_.set_improved(finding.improved);
  *news_.mutable_actions() = AsActions(goal.env, finding.actions.value_or(Moves()));
  return {};
}

}  // namespace optgym::search
