#ifndef OPTGYM_SERVICE_DAEMON_API_GRPC_STREAMS_H_
#define OPTGYM_SERVICE_DAEMON_API_GRPC_STREAMS_H_

#include "grpcpp/server_context.h"
#include "grpcpp/support/server_callback.h"
#include "optgym/v1/gym.pb.h"

// The reactors of the two streaming calls. Each deletes itself.
namespace optgym {

class Gate;

grpc::ServerBidiReactor<v1::PlayRequest, v1::PlayResponse>* StartPlay(
    Gate& gate, grpc::CallbackServerContext& context);

grpc::ServerWriteReactor<v1::EvaluateResponse>* StartEvaluate(Gate& gate,
                                                              grpc::CallbackServerContext& context,
                                                              const v1::EvaluateRequest& request);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_API_GRPC_STREAMS_H_
