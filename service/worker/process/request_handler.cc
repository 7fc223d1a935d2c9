#include "service/worker/process/request_handler.h"

#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "service/worker/process/last_words.h"
#include "service/worker/process/memory.h"

namespace optgym {
namespace {

int64_t CpuMicros() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (now.tv_sec * 1'000'000) + (now.tv_nsec / 1000);
}

template <typename T>
Reply ToReply(Result<T> result) {
  return result.ok() ? Reply(std::move(*result)) : Reply(result.error());
}

}  // namespace

std::optional<Reply> RequestHandler::Handle(const Request& request) {
  if (const auto* run = std::get_if<RunRequest>(&request)) return Run(*run);
  if (const auto* replay = std::get_if<ReplayRequest>(&request)) return ToReply(Replay(*replay));
  if (const auto* open = std::get_if<OpenRequest>(&request)) return ToReply(Open(*open));
  if (const auto* start = std::get_if<StartRequest>(&request)) return Start(*start);
  return std::nullopt;
}

Environments RequestHandler::Start(const StartRequest& request) {
  InstallLastWords(request);
  // Until now, a program that couldn't start could say why. Passes' own output is of no use.
  dup2(STDOUT_FILENO, STDERR_FILENO);
  Environments reply;
  for (const Environment& environment : environments_) reply.specs.push_back(environment.spec);
  return reply;
}

Result<Opened> RequestHandler::Open(const OpenRequest& request) {
  BeginWork(0);
  const Environment& environment = *std::ranges::find(
      environments_, request.env, [](const Environment& each) { return each.spec.name; });
  Opened opened;
  if (environment.actions) {
    OPTGYM_ASSIGN(auto actions, environment.actions(request.options));
    if (actions != environment.spec.actions) opened.actions = std::move(actions);
  }
  if (request.program) {
    OPTGYM_ASSIGN(session_, environment.open(*request.program, request.options));
    OPTGYM_ASSIGN(state_, session_->CurrentState(/*verify=*/false));
    opened.state = state_;
  }
  opened.memory_bytes = HeapBytes();
  return opened;
}

Result<Ran> RequestHandler::Replay(const ReplayRequest& request) {
  uint32_t position = 0;
  for (const Action& action : request.actions) {
    BeginWork(position++);
    if (request.shuffle != 0) ShuffleHeap(request.shuffle + position);
    OPTGYM_TRY(session_->Apply(action));
  }
  OPTGYM_ASSIGN(state_, session_->CurrentState(/*verify=*/false));
  return Ran{.steps = {{.state = state_}}, .memory_bytes = HeapBytes()};
}

Result<Ran::Step> RequestHandler::Step(const Action& action) {
  OPTGYM_TRY(CheckLegal(state_, action));
  const int64_t start = CpuMicros();
  OPTGYM_ASSIGN(std::string recipe, session_->Apply(action));
  const int64_t micros = CpuMicros() - start;
  OPTGYM_ASSIGN(State state, session_->CurrentState(/*verify=*/true));
  if (state.key == state_.key) return Ran::Step{.micros = micros};
  state_ = state;
  return Ran::Step{std::move(state), std::move(recipe), micros};
}

Ran RequestHandler::Run(const RunRequest& request) {
  Ran ran;
  uint32_t position = 0;
  int64_t spent = 0;
  for (const Action& action : request.actions) {
    BeginWork(position++);
    Result<Ran::Step> step = Step(action);
    if (!step.ok()) {
      ran.failure = step.error();
      return ran;
    }
    spent += step->micros;
    ran.steps.push_back(std::move(*step));
    if (ran.steps.back().state && spent >= request.slice_micros) break;
  }
  if (ran.steps.size() == request.actions.size()) {
    for (const std::string& name : request.observations) {
      BeginWork(position++);
      if (const Result<Observation> value = session_->Observe(name); value.ok()) {
        ran.observations.emplace_back(wire::Encode(*value));
      } else {
        ran.observations.emplace_back(value.error());
      }
    }
  }
  ran.memory_bytes = HeapBytes();
  return ran;
}

}  // namespace optgym
