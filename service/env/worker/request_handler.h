#ifndef OPTGYM_SERVICE_ENV_WORKER_REQUEST_HANDLER_H_
#define OPTGYM_SERVICE_ENV_WORKER_REQUEST_HANDLER_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "service/env/protocol.h"
#include "service/env/worker/shared_set.h"

namespace optgym {

// Runs in a worker's only thread, and turns the daemon's requests into calls of an Environment and
// of its CompilationSession, which it owns.
class RequestHandler {
 public:
  // `environments` must outlive it.
  explicit RequestHandler(const std::vector<Environment>& environments)
      : environments_(environments) {}

  // Gives nothing for a ForkRequest, which is the caller's job.
  std::optional<Reply> Handle(const Request& request);

 private:
  const Environment& Named(const std::string& name) const;
  Result<Environments> Start(const StartRequest& request);
  // Call before reading `inputs`, which come from users.
  void Confine(std::vector<std::string> inputs) const;
  Result<Inspected> Inspect(const InspectRequest& request) const;
  Result<Prepared> Prepare(const PrepareRequest& request) const;
  SearchHints Hints(const HintsRequest& request) const;
  Result<Opened> Open(const OpenRequest& request);
  Result<Ran> Replay(const ReplayRequest& request);
  Result<Observation> Observe(const std::string& name);
  Ran Run(const RunRequest& request);
  Result<Ran::Step> Step(const Action& action);
  // Gives the recipe. Only Finish keeps `state_` up to date, and only it and kDefault need that.
  Result<std::string> Apply(const Action& action, bool verify);
  // Hands an index or a pipeline to the session, with the defaults of any parameters that it lacks.
  Result<std::string> Take(Action action);
  Result<std::string> Finish(const std::string& policy_name, bool verify);
  // Brings `state_` up to date, and adds to its notices.
  Status Settle(bool verify);

  const std::vector<Environment>& environments_;
  StartRequest limits_;
  const EnvSpec* spec_ = nullptr;
  std::optional<std::vector<ActionSpec>> actions_;  // Where they are not the spec's.
  Options options_;
  std::unique_ptr<CompilationSession> session_;
  State state_;
  std::optional<SharedSet> taken_;  // Of states and actions, for RunRequest::stop_at_known.
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ENV_WORKER_REQUEST_HANDLER_H_
