#ifndef OPTGYM_SERVICE_DAEMON_OPS_METRICS_H_
#define OPTGYM_SERVICE_DAEMON_OPS_METRICS_H_

#include <memory>
#include <string>

#include "service/daemon/api/grpc/gate.h"

namespace optgym {

// Serves Prometheus metrics at /metrics. docs/operations.md lists them. It owns the threads of its
// HTTP server, and borrows the gate. It must outlive the gate's calls, and be destroyed outside the
// Loop before the engine is. Thread-safe.
class Metrics {
 public:
  static Result<std::unique_ptr<Metrics>> Start(const std::string& listen, Gate& gate);
  virtual ~Metrics() = default;

  virtual const std::string& address() const = 0;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_OPS_METRICS_H_
