#ifndef OPTGYM_SERVICE_DAEMON_HEALTH_H_
#define OPTGYM_SERVICE_DAEMON_HEALTH_H_

#include <grpcpp/health_check_service_interface.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "service/rpc/gate.h"

namespace optgym {

// Keeps the health service, and Describe's `troubles`, true. The services "" and optgym.v1.Gym are
// SERVING while the daemon takes new episodes and can run them, and optgym.storage while it can
// write to its data folder. Destroy it before the loop stops.
class Health {
 public:
  Health(Gate& gate, grpc::HealthCheckServiceInterface& service);
  ~Health();

  void Drain();

  // A trouble that does not keep the daemon from serving, or "" for none.
  void SetComplaint(std::string complaint);

 private:
  void Publish();
  void CheckEngine(const std::stop_token& stop);
  void CheckTheRest(const std::stop_token& stop);

  // False once it is time to stop.
  bool Rest(const std::stop_token& stop);

  Gate& gate_;
  grpc::HealthCheckServiceInterface& service_;
  Cancellation stopping_;
  std::mutex mutex_;
  std::condition_variable_any never_;
  bool draining_ = false;
  Status backends_;
  Status storage_;
  std::string complaint_;
  Clock::time_point answered_ = Clock::now();  // When the engine last did.
  std::jthread engine_watch_;  // It hangs if the engine does, which the other then tells.
  std::jthread watch_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_HEALTH_H_
