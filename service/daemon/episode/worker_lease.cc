#include "service/daemon/episode/worker_lease.h"

#include <ranges>

#include "service/base/check.h"
#include "spdlog/spdlog.h"

namespace optgym {
namespace {

// Each generation makes fork() slower. Past this, replaying from the start is the better way.
constexpr int kDeepestFork = 10;
// Now and then a pass's result depends on heap addresses. Another layout may give it again.
constexpr uint32_t kReplayTries = 8;

Error Diverged() {
  return {Code::kDataLoss, "REPLAY_DIVERGED",
          "replaying the episode gave another state, so one of its actions is not deterministic; "
          "Reset to start again"};
}

}  // namespace

WorkerLease::WorkerLease(WorkerPool& pool, Cache& cache, const Problem& problem, uint64_t owner,
                         Cancellation& cancellation)
    : pool_(pool),
      cache_(cache),
      problem_(problem),
      lasting_(owner != WorkerPool::kNobody),
      owner_(lasting_ ? owner : pool.NewOwner()),
      cancellation_(cancellation) {}

WorkerLease::~WorkerLease() {
  if (lasting_) {
    Pause();
    return;
  }
  if (!held_.worker) held_ = pool_.Take(owner_);
  // Most of a search's edits change nothing. The worker that has found that out is still where
  // other episodes branch off, so it is a snapshot that cost no fork.
  if (held_.state == shared_state_ && exact_ && cache_.enabled())
    pool_.Put(std::move(held_), WorkerPool::kNobody);
}

void WorkerLease::Pause() {
  seat_.reset();
  pool_.Put(std::exchange(held_, {}), owner_);
}

Task<Result<Worker*>> WorkerLease::At(const History& history) {
  if (!seat_) {
    OPTGYM_CO_ASSIGN(seat_, co_await pool_.Seat(cancellation_));
    held_ = pool_.Take(owner_);
  }
  if (history.last().shared || history.earlier() == nullptr)
    shared_state_ = problem_.Id(history.state());
  if (held_.worker && held_.state == problem_.Id(history.state())) {
    if (problem_.snapshots.PaysAmongNewSteps(held_.unsaved_micros)) LeaveSnapshot();
    co_return held_.worker.get();
  }
  Retries retries = pool_.NewRetries(problem_.caller);
  for (uint32_t misses = 0;;) {
    OPTGYM_CO_ASSIGN(Path path, co_await Choose(history, /*from_start=*/misses > 0));
    if (path.empty()) co_return held_.worker.get();
    if (misses == 0) Shorten(path);
    const History& goal = *path.front();

    ReplayRequest request{.shuffle = misses};
    for (const History* link : std::views::reverse(path))
      request.actions.push_back(link->last().action);
    cache_.stats().replayed += std::ssize(path);
    const Reply reply = co_await held_.worker->Call(request, cancellation_);
    const auto* ran = std::get_if<Ran>(&reply);
    if (ran == nullptr) {
      Drop();
      OPTGYM_CO_TRY(retries.After(reply, "replaying the episode"));
      continue;
    }

    const State& reached = *ran->steps.at(0).state;
    if (reached.look == goal.state().look) {
      if (reached.key != goal.state().key) {
        ++cache_.stats().reordered;
        exact_ = false;
      }
      NoteReplay(path);
      if (&goal == &history) co_return held_.worker.get();
      continue;
    }
    Drop();
    if (++misses < kReplayTries) continue;
    for (const History* link : path) {
      cache_.Erase(Cache::Key(problem_.Id(link->earlier()->state()), link->last().action));
    }
    spdlog::error("a replay of {} steps diverged", path.size());
    co_return Diverged();
  }
}

void WorkerLease::NoteReplay(const Path& path) {
  int64_t micros = 0;
  for (const History* link : path) micros += link->last().micros;
  held_.state = problem_.Id(path.front()->state());
  held_.unsaved_micros += micros;
  if (!path.front()->last().shared) return;
  problem_.snapshots.NoteReplayed(micros);
  if (problem_.snapshots.PaysAtBranch(micros)) LeaveSnapshot();
}

void WorkerLease::MovedTo(const State& state, int64_t micros) {
  OPTGYM_CHECK(held_.worker != nullptr);
  held_.state = problem_.Id(state);
  held_.unsaved_micros += micros;
  problem_.snapshots.NoteComputed(micros);
}

void WorkerLease::Shorten(Path& path) const {
  if (!CanLeaveSnapshot()) return;
  int64_t micros = 0;
  for (size_t left = path.size() - 1; left > 0 && path[left]->last().shared; --left) {
    micros += path[left]->last().micros;
    if (!problem_.snapshots.PaysAmongSharedSteps(micros)) continue;
    path.erase(path.begin(), path.begin() + static_cast<ptrdiff_t>(left));
    return;
  }
}

Task<Result<WorkerLease::Path>> WorkerLease::Choose(const History& history, bool from_start) {
  // Somebody is making a new template. They have a seat already, so waiting with ours is safe.
  while (Signal* other = cache_.Claimed(problem_.Id(problem_.start->state()))) {
    if (!co_await other->Wait(cancellation_)) co_return Cancelled();
  }
  Path path;
  Worker* nearest = nullptr;
  uint64_t nearest_state = 0;
  size_t nearest_length = 0;
  // How much more replay the own worker may need, and still beat a fork of that one.
  int64_t allowance = 0;
  bool searching = cache_.enabled() && !from_start;
  for (const History* link = &history; link != nullptr && allowance >= 0; link = link->earlier()) {
    const uint64_t state = problem_.Id(link->state());
    if (held_.worker && held_.state == state) co_return path;
    if (Worker* found = searching ? pool_.Find(state) : nullptr) {
      searching = false;
      if (found->depth() < kDeepestFork) {
        std::tie(nearest, nearest_state, nearest_length) = std::tuple(found, state, path.size());
        allowance = held_.worker ? problem_.snapshots.fork_micros() : -1;
      }
    }
    if (link->earlier() != nullptr) path.push_back(link);
    if (nearest != nullptr) allowance -= link->last().micros;
  }
  if (nearest == nullptr) {
    OPTGYM_CO_TRY(co_await ForkStart());
    co_return path;
  }
  path.resize(nearest_length);
  held_ = pool_.TakeSurplus(nearest_state, problem_.snapshots.fork_micros());
  if (!held_.worker) held_ = {pool_.Fork(*pool_.Find(nearest_state)), nearest_state};
  co_return path;
}

Task<Status> WorkerLease::ForkStart() {
  const uint64_t start = problem_.Id(problem_.start->state());
  if (Worker* found = pool_.Find(start); found != nullptr && found->depth() < kDeepestFork) {
    held_ = {pool_.Fork(*found), start};
    co_return Status();
  }
  const Claims::Claim claim = cache_.MakeClaim(start);
  OPTGYM_CO_ASSIGN(auto answer,
                   co_await pool_.AskNewWorker<Opened>(*problem_.env->backend, problem_.Opening(),
                                                       problem_.Loading(), cancellation_));
  auto& [opened, fresh] = answer;
  if (opened.state.look != problem_.start->state().look) {
    problem_.spoilt = true;
    co_return Diverged();
  }
  held_ = {pool_.Fork(*fresh), start};
  pool_.Put({std::move(fresh), start}, WorkerPool::kNobody);
  co_return Status();
}

bool WorkerLease::CanLeaveSnapshot() const {
  return exact_ && cache_.enabled() && held_.worker->depth() < kDeepestFork;
}

// The worker itself stays behind, and the episode goes on in its fork.
void WorkerLease::LeaveSnapshot() {
  if (!CanLeaveSnapshot()) return;
  WorkerPool::Placed child{pool_.Fork(*held_.worker), held_.state};
  held_.unsaved_micros = 0;
  pool_.Put(std::exchange(held_, std::move(child)), WorkerPool::kNobody);
}

}  // namespace optgym
