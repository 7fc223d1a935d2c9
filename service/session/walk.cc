#include "service/session/walk.h"

#include "service/env/names.h"
#include "service/session/crash_reports.h"

namespace optgym {
namespace {

constexpr size_t kSliceActions = 64;
constexpr auto kClaimTime = std::chrono::milliseconds(500);

}  // namespace

uint64_t Walk::KeyOf(const Action& action) const {
  if (action.kind != Action::Kind::kDefault) return Cache::Key(Here(), action);
  return Cache::Key(Here(), Concrete(trail_->state(), action));
}

uint64_t Walk::KeyOf(const ObservationSpec& spec) const {
  return Cache::Key(problem_.Id(trail_->state(), spec), spec.name);
}

Task<Status> Walk::Apply(std::span<const Action> actions, Specs wanted, bool until_done) {
  for (bool waited = false;;) {
    const size_t before = actions.size();
    OPTGYM_CO_TRY(FollowCache(actions, until_done));
    if (actions.empty()) co_return Status();
    const uint64_t key = KeyOf(actions.front());
    if (Signal* other = core_.cache.Claimed(key)) {
      Pause();
      if (!co_await other->Wait(cancellation_)) co_return Cancelled();
      waited = true;
      continue;
    }
    // A claim that covers later actions too soon lapses, since one of those may hang. Whoever
    // waited for it in vain then claims the first action alone.
    const bool alone = std::exchange(waited, false) && actions.size() == before;
    std::span<const Action> part = alone ? actions.first(1) : actions;
    const size_t size = part.size();
    Cache::Claim claim = core_.cache.MakeClaim(key);
    const Loop::Timer lapse =
        size > 1 ? core_.loop.After(kClaimTime, [&] { claim.reset(); }) : Loop::Timer();
    const Status status = co_await Compute(part, size == actions.size() ? wanted : Specs());
    core_.loop.Cancel(lapse);
    if (!status.ok()) co_return status;
    actions = actions.subspan(size - part.size());
  }
}

Status Walk::FollowCache(std::span<const Action>& actions, bool until_done) {
  for (; !actions.empty(); actions = actions.subspan(1)) {
    if (until_done && !trail_->state().decision) {
      actions = {};
      break;
    }
    OPTGYM_TRY(CheckLegal(trail_->state(), actions.front()));
    const Action& action = actions.front();
    const std::string_view refusal = problem_.actions->RefusalOf(action);
    if (!refusal.empty()) Notify(refusal);
    const bool idle = !refusal.empty() || (action.kind == Action::Kind::kIndex &&
                                           trail_->state().idle.Has(action.index));
    const Cache::Entry* entry = idle ? nullptr : core_.cache.Find(KeyOf(action));
    if (entry == nullptr && !idle) break;
    ++core_.stats.steps_cached;
    ++taken_;
    if (const auto* error = std::get_if<std::shared_ptr<const Error>>(entry)) return **error;
    if (const auto* loop = std::get_if<Cache::SelfLoop>(entry); loop != nullptr && loop->notices) {
      for (const std::string& notice : *loop->notices) Notify(notice);
    }
    if (const auto* to = std::get_if<std::shared_ptr<const Transition>>(entry)) {
      (*to)->shared = true;
      Extend(*to);
    }
  }
  return {};
}

Task<Status> Walk::Compute(std::span<const Action>& actions, Specs wanted) {
  OPTGYM_CO_ASSIGN(Worker * worker, co_await lease_.At(*trail_));
  const auto slice = actions.first(std::min(actions.size(), one_by_one_ ? 1 : kSliceActions));
  // Between slices there may be a snapshot to leave, or another episode's step to wait for.
  Request request = RunRequest{.actions = {slice.begin(), slice.end()},
                               .slice_micros = problem_.snapshots.fork_micros(),
                               .stop_at_known = core_.cache.enabled() && slice.size() > 1};
  std::vector<std::string>& names = std::get<RunRequest>(request).observations;
  if (slice.size() == actions.size() && !one_by_one_) {
    for (const ObservationSpec* spec : wanted) {
      if (spec->source == Source::kSession) names.push_back(spec->name);
    }
  }

  Reply reply = co_await worker->Call(request, cancellation_);
  auto* ran = std::get_if<Ran>(&reply);
  if (ran == nullptr) {
    lease_.Drop();
    const auto* words = std::get_if<LastWords>(&reply);
    const size_t position = words != nullptr ? words->position : 0;
    one_by_one_ |= words != nullptr;
    if (position >= slice.size()) co_return Status();  // An observation's fault, not the step's.
    if (words != nullptr) crashed_at_ = taken_ + static_cast<int64_t>(position);
    const Status retry = retries_.After(reply, problem_.actions->Describe(slice[position]));
    if (retry.ok() || position != 0) co_return retry;
    ReportCrash(core_, problem_, trail_, slice[0], retry.error());
    co_return Fail(KeyOf(slice[0]), retry.error());
  }

  int64_t micros = 0;
  for (Ran::Step& step : ran->steps) {
    if (step.state) micros += step.micros;
    Record(actions.front(), std::move(step));
    actions = actions.subspan(1);
  }
  if (taken_ > crashed_at_) retries_.Progress();
  if (ran->failure) {
    lease_.Drop();
    Error error = *ran->failure;
    error.message = problem_.actions->Describe(actions.front()) + ": " + error.message;
    ReportCrash(core_, problem_, trail_, actions.front(), error);
    co_return Fail(KeyOf(actions.front()), std::move(error));
  }
  lease_.MovedTo(trail_->state(), micros);
  for (size_t i = 0; i < ran->observations.size(); ++i) {
    std::ignore = Record(problem_.env->Observation(names[i]), std::move(ran->observations[i]));
  }
  co_return Status();
}

void Walk::Record(const Action& action, Ran::Step step) {
  ++core_.stats.steps_computed;
  ++taken_;
  const uint64_t key = KeyOf(action);
  if (!step.state) {
    for (const std::string& notice : step.notices) Notify(notice);
    Cache::SelfLoop loop;
    if (!step.notices.empty()) {
      loop.notices = std::make_shared<const std::vector<std::string>>(std::move(step.notices));
    }
    core_.cache.Put(key, std::move(loop));
    return;
  }
  auto transition = std::make_shared<const Transition>(
      Transition{Concrete(trail_->state(), action), *std::move(step.state), std::move(step.recipe),
                 step.micros});
  core_.cache.Put(key, transition);
  Extend(std::move(transition));
}

void Walk::Extend(std::shared_ptr<const Transition> transition) {
  changed_ |= transition->state.look != trail_->state().look;
  for (const std::string& notice : transition->state.notices) Notify(notice);
  trail_ = std::make_shared<const Trail>(std::move(trail_), std::move(transition));
}

void Walk::Notify(std::string_view notice) {
  if (notified_.insert(HashOf(notice)).second) notices_.emplace_back(notice);
}

Result<Value> Walk::Record(const ObservationSpec& spec, std::variant<std::string, Error> observed) {
  const uint64_t key = KeyOf(spec);
  auto* error = std::get_if<Error>(&observed);
  const Result<Value> value = error != nullptr ? Result<Value>(Fail(key, std::move(*error)))
                                               : Value(std::get<std::string>(std::move(observed)));
  if (value.ok() && spec.deterministic) core_.cache.Put(key, *value);
  return observed_.emplace_back(&spec, value).second;
}

Error Walk::Fail(uint64_t key, Error error) {
  if (IsRepeatable(error)) core_.cache.Put(key, std::make_shared<const Error>(error));
  return error;
}

Task<Result<Value>> Walk::Observe(const ObservationSpec& spec) {
  for (const auto& [known, value] : observed_) {
    if (known == &spec) co_return value;
  }
  const uint64_t key = KeyOf(spec);
  for (Retries retries(core_, problem_.caller);;) {
    if (const Cache::Entry* entry = core_.cache.Find(key)) {
      if (const auto* value = std::get_if<Value>(entry)) co_return *value;
      co_return *std::get<std::shared_ptr<const Error>>(*entry);
    }
    if (Signal* other = core_.cache.Claimed(key)) {
      Pause();
      if (!co_await other->Wait(cancellation_)) co_return Cancelled();
      continue;
    }
    const Cache::Claim claim = core_.cache.MakeClaim(key);
    OPTGYM_CO_ASSIGN(Worker * worker, co_await lease_.At(*trail_));
    std::unique_ptr<Worker> scratch;
    if (spec.source == Source::kScratch ||
        (spec.source == Source::kFinal && trail_->state().decision)) {
      scratch = worker->Fork();
      ++core_.stats.workers_forked;
    }
    Reply reply = co_await (scratch ? *scratch : *worker)
                      .Call(RunRequest{.observations = {spec.name}}, cancellation_);
    if (auto* ran = std::get_if<Ran>(&reply)) {
      co_return Record(spec, std::move(ran->observations.at(0)));
    }
    if (!scratch || worker->dead()) lease_.Drop();
    const Status retry = retries.After(reply, "observation " + Quote(spec.name));
    if (retry.ok()) continue;
    ReportCrash(core_, problem_, trail_, std::nullopt, retry.error());
    co_return Fail(key, retry.error());
  }
}

}  // namespace optgym
