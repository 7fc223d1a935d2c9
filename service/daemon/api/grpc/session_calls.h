#ifndef OPTGYM_SERVICE_DAEMON_API_GRPC_SESSION_CALLS_H_
#define OPTGYM_SERVICE_DAEMON_API_GRPC_SESSION_CALLS_H_

#include "optgym/v1/gym.pb.h"
#include "service/daemon/episode/engine.h"

// The session calls, whether they come alone or over Play.
namespace optgym {

Sessions::Answer Serve(Engine& engine, const v1::ResetRequest& request, Cancellation& cancellation);
Sessions::Answer Serve(Engine& engine, const v1::StepRequest& request, Cancellation& cancellation);
Sessions::Answer Serve(Engine& engine, const v1::ObserveRequest& request,
                       Cancellation& cancellation);
Sessions::Answer Serve(Engine& engine, const v1::ForkRequest& request, Cancellation& cancellation);
Sessions::Answer Serve(Engine& engine, const v1::CloseRequest& request, Cancellation& cancellation);
Sessions::Answer Serve(Engine& engine, const v1::PlayItem& item, Cancellation& cancellation);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_API_GRPC_SESSION_CALLS_H_
