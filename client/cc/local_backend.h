#ifndef OPTGYM_CLIENT_CC_LOCAL_BACKEND_H_
#define OPTGYM_CLIENT_CC_LOCAL_BACKEND_H_

#include "client/cc/extensions.h"
#include "service/daemon/episode/timestep.h"

namespace optgym {

// LLVM's backend without a daemon, for one episode at a time, with no cache, no limits and no
// recovery. It owns the backend's processes and a Loop of its own. For one thread; its methods
// block.
class LocalBackend {
 public:
  static Result<std::unique_ptr<LocalBackend>> Start(const Extensions& extensions,
                                                     const std::vector<std::string>& model_folders);
  LocalBackend(const Extensions& extensions, const std::vector<std::string>& model_folders);
  ~LocalBackend();

  Result<const ServedEnv*> FindEnv(const std::string& name) const {
    return optgym::FindEnv(envs_, name);
  }
  Result<Inspected> Inspect(const std::string& model_path);

  // Starts an episode, and ends the previous one.
  Status Open(const ServedEnv& env, const Options& options, const Program& program);
  // `observations` have the source kSession or, if the episode is then done, any of a worker's.
  Result<Timestep> Step(const std::vector<RequestedAction>& actions,
                        const std::vector<std::string>& observations);
  // Any of a worker's observations, as text or data. Only another of them may follow.
  Result<std::string> Product(const std::string& name);
  // Takes the actions in a throw-away copy of the episode, and gives an observation of any kind.
  Result<Value> Try(const std::vector<Action>& actions, const std::string& observation);
  // Whether LLVM has had a warning for the user so far in the episode.
  Result<bool> HasWarned();
  bool done() const { return !state_.decision; }
  // The notices that all the episode's steps have given.
  const std::vector<std::string>& notices() const { return notices_; }

 private:
  template <typename Answer>
  Result<Answer> Call(Worker& worker, const Request& request, const std::string& work);
  Result<Value> Observe(Worker& worker, const std::string& name);

  const Installation installation_ = Installation::OfThisProgram();
  Loop loop_;
  Cancellation never_;
  std::unique_ptr<Backend> backend_;
  std::deque<ServedEnv> envs_;
  std::unique_ptr<Worker> idle_;  // It has opened nothing, and episodes are forks of it.
  std::unique_ptr<Worker> worker_;
  const ServedEnv* env_ = nullptr;
  std::shared_ptr<const ActionList> actions_;
  State state_;
  int32_t step_ = 0;
  Tally tally_;
  std::vector<std::string> notices_;
};

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_LOCAL_BACKEND_H_
