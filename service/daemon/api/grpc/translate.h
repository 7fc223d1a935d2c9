#ifndef OPTGYM_SERVICE_DAEMON_API_GRPC_TRANSLATE_H_
#define OPTGYM_SERVICE_DAEMON_API_GRPC_TRANSLATE_H_

#include <string>
#include <vector>

#include "grpcpp/client_context.h"
#include "grpcpp/support/status.h"
#include "optgym/v1/gym.pb.h"
#include "service/daemon/episode/engine.h"

// Between gym.proto's messages and the engine's own types.
namespace optgym {

// For ResetRequest and EvaluateRequest.
EpisodeRequest ReadEpisode(const auto& request) {
  return {request.env(),
          request.benchmark(),
          {request.observations().begin(), request.observations().end()},
          {request.rewards().begin(), request.rewards().end()},
          {request.options().begin(), request.options().end()}};
}
RequestedAction ReadAction(const v1::Action& action);
std::vector<RequestedAction> ReadActions(
    const google::protobuf::RepeatedPtrField<v1::Action>& actions);
Upload ReadUpload(const v1::AddBenchmarkRequest& request);

// Replaces the bytes that are not UTF-8, which clients would refuse.
std::string AsUtf8(std::string text);

// The error's reason, if that is a word that metadata can carry.
std::string ReasonOf(const Error& error);
grpc::Status ToStatus(const Error& error);
// Whatever went wrong has the reason RPC_FAILED.
Status FromStatus(const grpc::Status& status);
// With the daemon's own reason, where it gave one. The call must have ended.
Status FromStatus(const grpc::Status& status, const grpc::ClientContext& call);
Error FromMessage(const v1::Error& error);
void Write(const Error& error, v1::Error& out);
void Write(const Timestep& timestep, v1::Timestep& out);
void Write(const Result<Timestep>& outcome, v1::EvaluateResponse& out);
void Write(const EnvSpec& spec, const ActionList& actions, const Offer* offer,
           v1::Environment& out);
void Write(const Upload& upload, v1::GetBenchmarkResponse& out);
void Write(const SearchHints& hints, v1::SearchHints& out);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_API_GRPC_TRANSLATE_H_
