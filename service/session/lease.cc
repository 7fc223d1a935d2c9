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
    return;
  }
  if (!held_.worker) held_ = core_.pool.Take(owner_);
  if (core_.cache.enabled()) core_.pool.Retire(std::move(held_.worker));
}

void Lease::Drop() {
  held_ = {};
  // The image may be at fault, and a second try must not start from it.
  if (!cancellation_.cancelled()) core_.images.Erase(std::exchange(loaded_, 0));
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
  SnapshotPolicy& snapshots = problem_.snapshots;
  if (held_.worker && held_.state == problem_.Id(trail.state())) {
    if (snapshots.OnNewWay(held_.unsaved_micros)) co_await LeaveSnapshot();
    co_return held_.worker.get();
  }

  Retries retries(core_, problem_.caller);
  for (uint32_t misses = 0;;) {
    OPTGYM_CO_ASSIGN(Path path, co_await Choose(trail, /*from_start=*/misses > 0));
    if (path.empty()) co_return held_.worker.get();
    if (misses == 0) Shorten(path);
    const Trail& goal = *path.front();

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
    if (reached.look == goal.state().look) {
      if (reached.key != goal.state().key) ++core_.stats.replays_reordered;
      const int64_t micros = ReplayMicros(path);
      held_.state = problem_.Id(goal.state());
      held_.unsaved_micros += micros;
      if (goal.last().shared) {
        snapshots.NoteReplayed(micros);
        if (snapshots.AtBranch(micros)) co_await LeaveSnapshot();
      }
      if (&goal == &trail) co_return held_.worker.get();
      continue;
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

void Lease::MovedTo(const State& state, int64_t micros) {
  held_.state = problem_.Id(state);
  held_.unsaved_micros += micros;
  problem_.snapshots.NoteComputed(micros);
}

void Lease::Shorten(Path& path) const {
  if (!CanLeaveSnapshot()) return;
  int64_t micros = 0;
  for (size_t left = path.size() - 1; left > 0 && path[left]->last().shared; --left) {
    micros += path[left]->last().micros;
    if (!problem_.snapshots.OnSharedWay(micros)) continue;
    path.erase(path.begin(), path.begin() + static_cast<ptrdiff_t>(left));
    return;
  }
}

Task<Result<Lease::Path>> Lease::Choose(const Trail& trail, bool from_start) {
  const uint64_t start = problem_.Id(problem_.start->state());
  // Whoever holds this claim has a seat already, so waiting with ours is safe.
  while (Signal* other = core_.cache.Claimed(start)) {
    if (!co_await other->Wait(cancellation_)) co_return Cancelled();
  }
  Worker* const first = core_.pool.Find(start);
  Path path;
  Source nearest;
  size_t nearest_length = 0;
  // How much more replay the own worker may need, and still beat that source.
  int64_t allowance = 0;
  bool searching = core_.cache.enabled() && !from_start;
  for (const Trail* link = &trail; link != nullptr && allowance >= 0; link = link->earlier()) {
    const uint64_t state = problem_.Id(link->state());
    if (held_.worker && held_.state == state) co_return path;
    if (const Source found = searching ? FindSource(state, first) : Source()) {
      searching = false;
      if (found.image || found.worker->depth() < kDeepestFork) {
        std::tie(nearest, nearest_length) = std::tuple(found, path.size());
        allowance = held_.worker ? problem_.snapshots.fork_micros() / (found.image ? 4 : 1) : -1;
      }
    }
    if (link->earlier() != nullptr) path.push_back(link);
    if (nearest) allowance -= link->last().micros;
  }
  if (!nearest) {
    OPTGYM_CO_TRY(co_await ForkStart());
    ++core_.stats.workers_forked;
    co_return path;
  }
  path.resize(nearest_length);
  co_await Copy(nearest);
  co_return path;
}

Lease::Source Lease::FindSource(uint64_t state, Worker* first) const {
  if (const auto* image = first != nullptr && first->fits_image()
                              ? core_.images.Find(HashOf(state, first->origin()))
                              : nullptr) {
    return {state, first, *image};
  }
  return {state, core_.pool.Find(state)};
}

Task<std::monostate> Lease::Copy(const Source& source) {
  const uint64_t origin = source.worker->origin();
  std::unique_ptr<Worker> worker = std::move(held_.worker);
  if (!source.image || !worker || !worker->fits_image() || worker->origin() != origin) {
    worker = source.image ? core_.pool.TakeSpare(origin) : nullptr;
  }
  if (!worker) {
    worker = core_.pool.Fork(*source.worker);
    ++core_.stats.workers_forked;
  }
  held_ = {std::move(worker), source.state};
  if (source.image) {
    held_.worker->Load(*source.image);
    loaded_ = HashOf(source.state, origin);
    ++core_.stats.images_loaded;
  } else if (held_.worker->fits_image() && core_.pool.HasSpare(origin)) {
    // Others that come for the start meanwhile wait for its image.
    const bool at_start = source.state == problem_.Id(problem_.start->state());
    const Cache::Claim claim = at_start ? core_.cache.MakeClaim(source.state) : nullptr;
    co_await LeaveImage();
  }
  co_return {};
}

Task<Status> Lease::ForkStart() {
  const uint64_t start = problem_.Id(problem_.start->state());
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

bool Lease::CanLeaveSnapshot() const {
  return core_.cache.enabled() &&
         (held_.worker->fits_image() || held_.worker->depth() < kDeepestFork);
}

Task<bool> Lease::LeaveImage() {
  const std::shared_ptr<const Image> image = co_await held_.worker->Save();
  if (!image) co_return false;
  // Each holds a descriptor, so they are bounded in number too.
  const int64_t least = (core_.limits.idle_workers_mb << 20) / 16 / core_.limits.max_workers;
  const uint64_t key = HashOf(held_.state, held_.worker->origin());
  core_.images.Put(key, image, std::max(image->SavedBytes(), least));
  co_return core_.images.Find(key) != nullptr;
}

Task<std::monostate> Lease::LeaveSnapshot() {
  if (!CanLeaveSnapshot()) co_return {};
  held_.unsaved_micros = 0;
  if (held_.worker->fits_image() && co_await LeaveImage()) co_return {};
  if (held_.worker->depth() >= kDeepestFork) co_return {};
  ++core_.stats.workers_forked;
  WorkerPool::Placed child{held_.worker->Fork(), held_.state};
  core_.pool.Put(std::exchange(held_, std::move(child)), WorkerPool::kNobody);
  co_return {};
}

}  // namespace optgym
