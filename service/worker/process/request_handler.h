#ifndef OPTGYM_SERVICE_WORKER_PROCESS_REQUEST_HANDLER_H_
#define OPTGYM_SERVICE_WORKER_PROCESS_REQUEST_HANDLER_H_

#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "service/env/compilation_session.h"
#include "service/env/shared/shared_set.h"
#include "service/worker/protocol.h"

namespace optgym {

// Runs in a worker: turns the daemon's requests into calls of its CompilationSession.
class RequestHandler {
 public:
  // See BackendMain.
  RequestHandler(const std::vector<Environment>& environments, const std::set<std::string>& in_heap)
      : environments_(environments), in_heap_(in_heap) {}

  // Gives nothing for a request that comes with a descriptor, which is the caller's job.
  std::optional<Reply> Handle(const Request& request);

 private:
  Result<Environments> Start(const StartRequest& request);
  // Call before reading `inputs`, which come from users.
  void Confine(std::vector<std::string> inputs) const;
  Result<Inspected> Inspect(const InspectRequest& request) const;
  Result<Opened> Open(const OpenRequest& request);
  Result<Ran> Replay(const ReplayRequest& request);
  Ran Run(const RunRequest& request);
  Result<Ran::Step> Step(const Action& action);
  // Gives the recipe. Only Finish keeps `state_` up to date, and only it and kDefault need that.
  Result<std::string> Apply(const Action& action, bool verify);
  Result<std::string> Finish(const std::string& policy_name, bool verify);
  // Brings `state_` up to date, and adds to its notices.
  Status Settle(bool verify);

  const std::vector<Environment>& environments_;
  const std::set<std::string>& in_heap_;
  StartRequest limits_;
  const EnvSpec* spec_ = nullptr;
  Options options_;
  std::unique_ptr<CompilationSession> session_;
  State state_;
  std::optional<SharedSet> changes_;  // Of states and actions, for RunRequest::stop_at_known.
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_WORKER_PROCESS_REQUEST_HANDLER_H_
