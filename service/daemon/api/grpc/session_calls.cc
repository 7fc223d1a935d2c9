#include "service/daemon/api/grpc/session_calls.h"

#include "service/daemon/api/grpc/translate.h"

namespace optgym {
namespace {

Sessions::Answer RefuseEmptyItem() {
  co_return Error{Code::kInvalidArgument, "BAD_REQUEST",
                  "the item is empty; give it one of reset, step, observe, fork and close"};
}

}  // namespace

Sessions::Answer Serve(Engine& engine, const v1::ResetRequest& request,
                       Cancellation& cancellation) {
  OPTGYM_CO_ASSIGN(Episode episode, co_await engine.NewEpisode(ReadEpisode(request), cancellation));
  co_return co_await engine.sessions().Open(std::move(episode), cancellation);
}

Sessions::Answer Serve(Engine& engine, const v1::StepRequest& request, Cancellation& cancellation) {
  OPTGYM_CO_TRY(CheckLimit("steps in an episode", request.actions_size(),
                           engine.limits().max_episode_steps, "max-episode-steps"));
  std::optional<int32_t> expected;
  if (request.has_expected_step()) expected = request.expected_step();
  co_return co_await engine.sessions().Step(request.session(), ReadActions(request.actions()),
                                            expected, cancellation);
}

Sessions::Answer Serve(Engine& engine, const v1::ObserveRequest& request,
                       Cancellation& cancellation) {
  const std::vector<std::string> names(request.observations().begin(),
                                       request.observations().end());
  co_return co_await engine.sessions().Observe(request.session(), names, cancellation);
}

Sessions::Answer Serve(Engine& engine, const v1::ForkRequest& request, Cancellation& cancellation) {
  return engine.sessions().Fork(request.session(), cancellation);
}

Sessions::Answer Serve(Engine& engine, const v1::CloseRequest& request,
                       Cancellation& cancellation) {
  return engine.sessions().Close(request.session(), cancellation);
}

Sessions::Answer Serve(Engine& engine, const v1::PlayItem& item, Cancellation& cancellation) {
  if (item.has_step()) return Serve(engine, item.step(), cancellation);
  if (item.has_reset()) return Serve(engine, item.reset(), cancellation);
  if (item.has_observe()) return Serve(engine, item.observe(), cancellation);
  if (item.has_fork()) return Serve(engine, item.fork(), cancellation);
  if (item.has_close()) return Serve(engine, item.close(), cancellation);
  return RefuseEmptyItem();
}

}  // namespace optgym
