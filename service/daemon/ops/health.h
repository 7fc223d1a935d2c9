#ifndef OPTGYM_SERVICE_DAEMON_OPS_HEALTH_H_
#define OPTGYM_SERVICE_DAEMON_OPS_HEALTH_H_

#include <grpcpp/health_check_service_interface.h>

#include <thread>

#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"
#include "service/base/files/files.h"
#include "service/daemon/api/grpc/gate.h"

namespace optgym {

// Keeps the health service, and Describe's `troubles`, true. The services "" and optgym.v1.Gym are
// SERVING while the daemon takes new episodes and can run them, and optgym.storage while it can
// write to its data folder. It owns the two threads that check these, and borrows all that it is
// given. Thread-safe. Destroy it outside the Loop, before that stops.
class Health {
 public:
  Health(Gate& gate, const ScratchSpace& scratch, grpc::HealthCheckServiceInterface& service);
  ~Health();

  void Drain();

  // A trouble that does not keep the daemon from serving, or "" for none.
  void SetComplaint(std::string complaint);

 private:
  void Publish() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void CheckEngine();
  void CheckTheRest();

  // False once it is time to stop.
  bool Rest() const;

  Gate& gate_;
  const ScratchSpace& scratch_;
  grpc::HealthCheckServiceInterface& service_;
  absl::Notification stop_;
  Cancellation stopping_;  // Lives in the Loop.
  absl::Mutex mutex_;
  bool draining_ ABSL_GUARDED_BY(mutex_) = false;
  Status backends_ ABSL_GUARDED_BY(mutex_);
  Status storage_ ABSL_GUARDED_BY(mutex_);
  std::string complaint_ ABSL_GUARDED_BY(mutex_);
  Clock::time_point answered_ ABSL_GUARDED_BY(mutex_) = Clock::now();  // When the engine last did.
  std::jthread engine_watch_;  // It hangs if the engine does, which the other then tells.
  std::jthread watch_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_OPS_HEALTH_H_
