#include "service/daemon/episode/testing/test_bed.h"

#include <cstdlib>

#include "service/base/check.h"

namespace optgym {
namespace {

template <typename T>
T Succeeded(Result<T> result) {
  if (!result.ok()) FailCheck(result.error().message.c_str(), __FILE__, __LINE__);
  return std::move(*result);
}

}  // namespace

TestBed::TestBed(const Limits& given)
    : limits(given),
      scratch_(Succeeded(ScratchSpace::In(std::getenv("TEST_TMPDIR")))),
      backend_(std::make_unique<Backend>(
          loop, "service/daemon/episode/testing/fake_backend",
          StartRequest{limits.step_timeout_ms, limits.worker_memory_mb << 20})) {
  Succeeded(
      Run<Status>([&] { return StartBackend(*backend_, sandbox_.installation(), envs_, never); }));
  problem = Succeeded(Run<Result<std::shared_ptr<const Problem>>>(
      [&] { return problems.Open(envs_.front(), {}, nullptr, never); }));
  report = Succeeded(ReportSpec::For(envs_.front(), {"Count"}, {"Fall"}));
}

TestBed::~TestBed() {
  loop.Stop();
  loop.Enter([this] {
    pool.reset();
    backend_.reset();
  });
}

std::vector<Action> TestBed::Named(const std::vector<std::string>& names) const {
  std::vector<Action> actions;
  actions.reserve(names.size());
  for (const std::string& name : names)
    actions.push_back(Succeeded(problem->actions->Resolve(NamedAction{name})));
  return actions;
}

Result<Timestep> TestBed::Step(Episode& episode, const std::vector<std::string>& names,
                               uint64_t owner) {
  const std::vector<Action> actions = Named(names);
  return Run<Result<Timestep>>([&] { return episode.Step(actions, owner, never); });
}

double CountOf(const Result<Timestep>& timestep) {
  return Succeeded(Succeeded(timestep).observations.at(0).second).AsNumber();
}

double RewardOf(const Result<Timestep>& timestep) {
  return Succeeded(Succeeded(timestep).rewards.at(0).second);
}

}  // namespace optgym
