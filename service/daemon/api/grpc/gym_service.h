#ifndef OPTGYM_SERVICE_DAEMON_API_GRPC_GYM_SERVICE_H_
#define OPTGYM_SERVICE_DAEMON_API_GRPC_GYM_SERVICE_H_

#include <memory>

namespace grpc {
class Service;
}  // namespace grpc

namespace optgym {

class Gate;

inline constexpr const char* kVersion = "0.1.0";

// Makes the service optgym.v1.Gym. The gate must outlive it.
std::unique_ptr<grpc::Service> MakeGymService(Gate& gate);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_API_GRPC_GYM_SERVICE_H_
