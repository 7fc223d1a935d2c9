#include "client/cc/local_backend.h"

#include <sys/prctl.h>

#include "absl/cleanup/cleanup.h"
#include "service/base/async/await.h"
#include "service/daemon/workers/retries.h"

namespace optgym {
namespace {

constexpr int64_t kDayMillis = 86'400'000;
constexpr int64_t kAnyMemory = int64_t{1} << 47;

}  // namespace

template <typename Answer>
Result<Answer> LocalBackend::Call(Worker& worker, const Request& request, const std::string& work) {
  auto reply = Await<Reply>(loop_, [&] { return worker.Call(request, never_); });
  if (const auto* error = std::get_if<Error>(&reply)) return *error;
  if (const auto* words = std::get_if<DeathReport>(&reply)) return Explain(*words, work, Limits());
  return std::get<Answer>(std::move(reply));
}

LocalBackend::LocalBackend(const Extensions& extensions,
                           const std::vector<std::string>& model_folders)
    : backend_(std::make_unique<Backend>(loop_,
                                         installation_.Helper("optgym-" + extensions.Backend()),
                                         StartRequest{kDayMillis, kAnyMemory, model_folders,
                                                      /*confine=*/false, installation_.toolchain},
                                         nullptr, extensions.Arguments())) {}

LocalBackend::~LocalBackend() {
  loop_.Stop();
  loop_.Enter([this] {
    worker_.reset();
    idle_.reset();
    backend_.reset();
  });
}

Result<std::unique_ptr<LocalBackend>> LocalBackend::Start(
    const Extensions& extensions, const std::vector<std::string>& model_folders) {
  // A build makes too few forks to repay the backend's move into huge pages.
  const int before = prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0);
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  const absl::Cleanup restore = [&] { prctl(PR_SET_THP_DISABLE, before, 0, 0, 0); };
  auto local = std::make_unique<LocalBackend>(extensions, model_folders);
  const auto start = [&] {
    return StartBackend(*local->backend_, local->installation_, local->envs_, local->never_);
  };
  OPTGYM_TRY(Await<Status>(local->loop_, start));
  local->loop_.Enter([&] { local->idle_ = local->backend_->NewWorker(); });
  return local;
}

Result<Inspected> LocalBackend::Inspect(const std::string& model_path) {
  return Call<Inspected>(*idle_, InspectRequest{model_path}, "loading it");
}

Status LocalBackend::Open(const ServedEnv& env, const Options& options, const Program& program) {
  OPTGYM_ASSIGN(const Options all, env.CompleteOptions(options));
  loop_.Enter([this] { worker_ = idle_->Fork(); });
  OPTGYM_ASSIGN(const Opened opened,
                Call<Opened>(*worker_, OpenRequest{env.spec.name, all, program}, env.spec.name));
  env_ = &env;
  actions_ = opened.actions ? std::make_shared<ActionList>(*opened.actions, env.spec) : env.actions;
  state_ = opened.state;
  step_ = 0;
  tally_ = {};
  notices_.clear();
  return {};
}

Result<Value> LocalBackend::Observe(Worker& worker, const std::string& name) {
  OPTGYM_ASSIGN(Ran ran, Call<Ran>(worker, RunRequest{{}, {name}}, "making " + name));
  if (const auto* error = std::get_if<Error>(&ran.observations.at(0))) return *error;
  return Value(std::get<std::string>(std::move(ran.observations[0])));
}

Result<std::string> LocalBackend::Product(const std::string& name) {
  OPTGYM_ASSIGN(const Value value, Observe(*worker_, name));
  return std::string(value.AsBytes());
}

Result<Value> LocalBackend::Try(const std::vector<Action>& actions,
                                const std::string& observation) {
  std::unique_ptr<Worker> copy;
  loop_.Enter([&] { copy = worker_->Fork(); });
  const absl::Cleanup end = [&] { loop_.Enter([&] { copy.reset(); }); };
  for (const Action& action : actions) {
    OPTGYM_ASSIGN(const Ran ran,
                  Call<Ran>(*copy, RunRequest{{action}}, actions_->Describe(action)));
    if (ran.failure) return *ran.failure;
  }
  return Observe(*copy, observation);
}

Result<bool> LocalBackend::HasWarned() {
  OPTGYM_ASSIGN(const Value count, Observe(*worker_, kWarningsObservation));
  return count.AsNumber() > 0;
}

Result<Timestep> LocalBackend::Step(const std::vector<RequestedAction>& actions,
                                    const std::vector<std::string>& observations) {
  Timestep timestep;
  for (const RequestedAction& requested : actions) {
    OPTGYM_ASSIGN(const Action action, actions_->Resolve(requested));
    OPTGYM_ASSIGN(const Ran ran,
                  Call<Ran>(*worker_, RunRequest{{action}}, actions_->Describe(action)));
    if (ran.failure) return *ran.failure;
    const uint64_t look = state_.look;
    const Ran::Step& step = ran.steps.at(0);
    std::ranges::copy(step.state ? step.state->notices : step.notices,
                      std::back_inserter(notices_));
    state_ = step.state.value_or(state_);
    timestep.changed |= state_.look != look;
    tally_.Note(Tally::Move::Of(action, state_.look != look));
    ++step_;
  }
  if (state_.forfeit) return *state_.forfeit;
  std::vector<const ObservationSpec*> specs;
  RunRequest request;
  for (const std::string& name : observations) {
    OPTGYM_ASSIGN(const ObservationSpec* spec, env_->FindObservation(name));
    if (Tally::Gives(*spec)) {
      timestep.observations.emplace_back(
          spec->name, Value::Of(tally_.Observe(*spec, actions_->specs().size())));
    } else if (spec->source == Source::kSession || done()) {
      specs.push_back(spec);
      request.observations.push_back(name);
    } else {
      return Error{Code::kInvalidArgument, "UNKNOWN_OBSERVATION",
                   "the observation " + name + " is not there in the middle of a build"};
    }
  }
  OPTGYM_ASSIGN(Ran ran, Call<Ran>(*worker_, request, "observing"));
  for (size_t i = 0; i < specs.size(); ++i) {
    if (const auto* error = std::get_if<Error>(&ran.observations[i])) return *error;
    timestep.observations.emplace_back(
        specs[i]->name, Value(std::get<std::string>(std::move(ran.observations[i]))));
  }
  timestep.step = step_;
  timestep.decision = state_.decision;
  return timestep;
}

}  // namespace optgym
