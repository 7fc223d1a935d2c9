#include "service/daemon/episode/evaluate.h"

#include <algorithm>
#include <tuple>

#include "service/sandbox/capacity.h"

namespace optgym {
namespace {

// Plays the candidates of one Evaluate, several at a time. Lives in the Loop.
class Evaluation {
 public:
  Evaluation(Loop& loop, const Episode& start, const OutcomeSink& sink, Cancellation& cancellation)
      : start_(start), sink_(sink), cancellation_(cancellation), lane_ended_(loop) {}

  void Add(int32_t index, std::vector<Action> actions) {
    queue_.push_back({index, std::move(actions)});
  }

  Task<Status> Run() {
    // Neighbours in this order share the longest prefixes, whose snapshots are then still there.
    std::ranges::stable_sort(queue_, {}, &Candidate::actions);
    // More lanes than cores, since some wait for a step that another is computing.
    const int64_t lanes = std::min(std::ssize(queue_), 2 * Cores());
    lanes_ = lanes;
    for (int64_t lane = 0; lane < lanes; ++lane) Lane();
    while (lanes_ > 0) co_await lane_ended_.Wait();
    co_return cancellation_.cancelled() ? Status(Cancelled()) : Status();
  }

 private:
  struct Candidate {
    int32_t index;
    std::vector<Action> actions;
  };

  Detached Lane() {
    while (next_ < queue_.size() && !cancellation_.cancelled()) {
      Candidate& candidate = queue_[next_++];
      Episode episode = start_;
      Result<Timestep> outcome = co_await episode.Play(std::move(candidate.actions), cancellation_);
      if (!(co_await sink_(candidate.index, std::move(outcome))).ok()) break;
    }
    --lanes_;
    lane_ended_.NotifyAll();
  }

  const Episode& start_;
  const OutcomeSink& sink_;
  Cancellation& cancellation_;
  std::vector<Candidate> queue_;
  size_t next_ = 0;
  int64_t lanes_ = 0;
  Signal lane_ended_;
};

}  // namespace

Task<Status> Evaluate(Loop& loop, const ActionChecker& checker, Episode start,
                      const std::vector<std::vector<RequestedAction>>& candidates,
                      const OutcomeSink& sink, Cancellation& cancellation) {
  OPTGYM_CO_TRY(co_await start.OpenAccounts(cancellation));
  Evaluation evaluation(loop, start, sink, cancellation);
  for (int32_t index = 0; index < std::ssize(candidates); ++index) {
    if (Result<std::vector<Action>> actions = checker.Check(start, candidates[index]);
        actions.ok()) {
      evaluation.Add(index, std::move(*actions));
    } else {
      OPTGYM_CO_TRY(co_await sink(index, actions.error()));
    }
  }
  co_return co_await evaluation.Run();
}

}  // namespace optgym
