#ifndef OPTGYM_SERVICE_RPC_GYM_SERVICE_H_
#define OPTGYM_SERVICE_RPC_GYM_SERVICE_H_

#include <memory>

namespace grpc {
class Service;
}  // namespace grpc

namespace optgym {

class Engine;

// optgym.v1.Gym.
std::unique_ptr<grpc::Service> MakeGymService(Engine& engine);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_RPC_GYM_SERVICE_H_
