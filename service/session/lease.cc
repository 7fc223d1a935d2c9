#include "service/session/lease.h"

#include <ranges>

#include "service/session/open.h"
#include "service/session/retries.h"
#include "spdlog/spdlog.h"

namespace optgym {
namespace {

// Each generation makes fork() slower. Past this, replaying from the start is the better way.
constexpr int kDeepestFork = 10;

// Now and then a pass's result depends on heap addresses. Another layout may give it again.
constexpr uint32_t kReplayTries = 8;

// About what a fork of `worker` costs, with its page faults and its exit.
int64_t ForkMicros(const Worker& worker) { return 1500 + (worker.memory_bytes() >> 11); }

int64_t ReplayMicros(const std::vector<const Trail*>& path) {
  int64_t micros = 0;
  for (const Trail* link : path) micros += link->last().micros;
  return micros;
}

Error Diverged() {
  return {Code::kDataLoss, "REPLAY_DIVERGED",
          "replaying the episode gave another state, so one of its actions is not deterministic; "
          "Reset to start again"};
}

}  // namespace

Lease::Lease(Core& core, const Problem& problem, uint64_t owner, Cancellation& cancellation)
    : core_(core),
      problem_(problem),
      lasting_(owner != WorkerPool::kNobody),
      owner_(lasting_ ? owner : core.pool.NewOwner()),
      cancellation_(cancellation) {}

Lease::~Lease() {
  if (lasting_) {
    Pause();
  } else {
    core_.pool.Take(owner_);
  }
}

void Lease::Pause() {
  seat_.reset();
  core_.pool.Put(std::exchange(held_, {}), owner_);
}

Task<Result<Worker*>> Lease::At(const Trail& trail) {
  if (!seat_) {
    OPTGYM_CO_ASSIGN(seat_, co_await core_.pool.Seat(cancellation_));
    held_ = core_.pool.Take(owner_);
  }
  if (held_.worker && held_.state == problem_.Id(trail.state())) co_return held_.worker.get();

  Retries retries(core_, problem_.caller);
  for (uint32_t misses = 0;;) {
    OPTGYM_CO_ASSIGN(const Path path, co_await Choose(trail, /*from_start=*/misses > 0));
    if (path.empty()) co_return held_.worker.get();

    ReplayRequest request{.shuffle = misses};
    for (const Trail* link : std::views::reverse(path))
      request.actions.push_back(link->last().action);
    core_.stats.steps_replayed += std::ssize(path);
    const Reply reply = co_await held_.worker->Call(request, cancellation_);
    const auto* ran = std::get_if<Ran>(&reply);
    if (ran == nullptr) {
      Drop();
      OPTGYM_CO_TRY(retries.After(reply, "replaying the episode"));
      continue;
    }
    const State& reached = *ran->steps.at(0).state;
    if (reached.look == trail.state().look) {
      if (reached.key != trail.state().key) ++core_.stats.replays_reordered;
      MovedTo(trail.state());
      // Where one episode leaves a shared way, others are likely to.
      if (trail.last().shared && ReplayMicros(path) > ForkMicros(*held_.worker)) LeaveSnapshot();
      co_return held_.worker.get();
    }
    Drop();
    if (++misses < kReplayTries) continue;
    for (const Trail* link : path) {
      core_.cache.Erase(Cache::Key(problem_.Id(link->earlier()->state()), link->last().action));
    }
    spdlog::error("a replay of {} steps diverged", path.size());
    co_return Diverged();
  }
}

Task<Result<Lease::Path>> Lease::Choose(const Trail& trail, bool from_start) {
  Path path;
  Worker* nearest = nullptr;
  const Trail* nearest_link = nullptr;
  size_t nearest_length = 0;
  int64_t allowance = 0;  // How much more replay the own worker may need, and still beat that fork.
  bool searching = core_.cache.enabled() && !from_start;
  for (const Trail* link = &trail; link != nullptr && allowance >= 0; link = link->earlier()) {
    const uint64_t state = problem_.Id(link->state());
    if (held_.worker && held_.state == state) co_return path;
    if (Worker* found = searching ? core_.pool.Find(state) : nullptr) {
      searching = false;
      if (found->depth() < kDeepestFork) {
        std::tie(nearest, nearest_link, nearest_length) = std::tuple(found, link, path.size());
        allowance = held_.worker ? ForkMicros(*found) : -1;
      }
    }
    if (link->earlier() != nullptr) path.push_back(link);
    if (nearest != nullptr) allowance -= link->last().micros;
  }
  if (nearest == nullptr) {
    OPTGYM_CO_TRY(co_await ForkStart());
  } else {
    path.resize(nearest_length);
    held_ = {core_.pool.Fork(*nearest), problem_.Id(nearest_link->state())};
  }
  ++core_.stats.workers_forked;
  co_return path;
}

Task<Status> Lease::ForkStart() {
  const uint64_t start = problem_.Id(problem_.start->state());
  // Whoever holds this claim has a seat already, so waiting with ours is safe.
  while (Signal* other = core_.cache.Claimed(start)) {
    if (!co_await other->Wait(cancellation_)) co_return Cancelled();
  }
  if (Worker* found = core_.pool.Find(start); found != nullptr && found->depth() < kDeepestFork) {
    held_ = {core_.pool.Fork(*found), start};
    co_return Status();
  }
  const Cache::Claim claim = core_.cache.MakeClaim(start);
  OPTGYM_CO_ASSIGN(Template fresh, co_await OpenTemplate(core_, problem_, cancellation_));
  if (fresh.opened.state.look != problem_.start->state().look) {
    core_.problems.Erase(problem_.hash);
    co_return Diverged();
  }
  held_ = {fresh.worker->Fork(), start};
  core_.pool.Put({std::move(fresh.worker), start}, WorkerPool::kNobody);
  co_return Status();
}

void Lease::LeaveSnapshot() {
  if (!core_.cache.enabled() || held_.worker->depth() >= kDeepestFork) return;
  ++core_.stats.workers_forked;
  WorkerPool::Placed child{held_.worker->Fork(), held_.state};
  core_.pool.Put(std::exchange(held_, std::move(child)), WorkerPool::kNobody);
}

}  // namespace optgym
