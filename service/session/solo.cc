#include "service/session/solo.h"

#include "service/async/await.h"
#include "service/session/retries.h"

namespace optgym {
namespace {

constexpr int64_t kDayMillis = 86'400'000;
constexpr int64_t kAnyMemory = int64_t{1} << 47;

}  // namespace

template <typename Answer>
Result<Answer> Solo::Call(Worker& worker, const Request& request, const std::string& work) {
  auto reply = Await<Reply>(loop_, [&] { return worker.Call(request, never_); });
  if (const auto* error = std::get_if<Error>(&reply)) return *error;
  if (const auto* words = std::get_if<LastWords>(&reply)) return Explain(*words, work, Limits());
  return std::get<Answer>(std::move(reply));
}

Solo::Solo(const std::string& backend, const std::vector<std::string>& model_folders)
    : backend_(std::make_unique<Backend>(loop_, backend,
                                         StartRequest{kDayMillis, kAnyMemory, model_folders})) {}

Solo::~Solo() {
  loop_.Stop();
  loop_.Enter([this] {
    worker_.reset();
    idle_.reset();
    backend_.reset();
  });
}

Result<std::unique_ptr<Solo>> Solo::Start(const std::string& backend,
                                          const std::vector<std::string>& model_folders) {
  auto solo = std::make_unique<Solo>(backend, model_folders);
  const auto start = [&] { return solo->backend_->Start(solo->never_); };
  OPTGYM_ASSIGN(const auto specs, Await<Result<std::vector<EnvSpec>>>(solo->loop_, start));
  for (const EnvSpec& spec : specs) {
    solo->envs_.push_back({spec, nullptr, std::make_shared<ActionList>(spec.actions, spec)});
  }
  solo->loop_.Enter([&] { solo->idle_ = solo->backend_->NewWorker(); });
  return solo;
}

Result<Inspected> Solo::Inspect(const std::string& model_path) {
  return Call<Inspected>(*idle_, InspectRequest{model_path}, "loading it");
}

Status Solo::Open(const Env& env, const Options& options, const Program& program) {
  OPTGYM_ASSIGN(const Options all, env.CompleteOptions(options));
  loop_.Enter([this] { worker_ = idle_->Fork(); });
  OPTGYM_ASSIGN(const Opened opened,
                Call<Opened>(*worker_, OpenRequest{env.spec.name, all, program}, env.spec.name));
  env_ = &env;
  actions_ = opened.actions ? std::make_shared<ActionList>(*opened.actions, env.spec) : env.actions;
  state_ = opened.state;
  step_ = 0;
  notices_.clear();
  return {};
}

Result<Timestep> Solo::Step(const std::vector<RequestedAction>& actions,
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
    ++step_;
  }
  if (state_.forfeit) return *state_.forfeit;
  std::vector<const ObservationSpec*> specs;
  for (const std::string& name : observations) {
    OPTGYM_ASSIGN(specs.emplace_back(), env_->FindObservation(name));
    if (specs.back()->source == Source::kSession || done()) continue;
    return Error{Code::kInvalidArgument, "UNKNOWN_OBSERVATION",
                 "the observation " + name + " is not there in the middle of a build"};
  }
  OPTGYM_ASSIGN(Ran ran, Call<Ran>(*worker_, RunRequest{{}, observations}, "observing"));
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
