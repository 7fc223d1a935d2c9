#ifndef OPTGYM_SERVICE_ENV_POLICY_INPUTS_H_
#define OPTGYM_SERVICE_ENV_POLICY_INPUTS_H_

#include "service/env/compilation_session.h"
#include "service/env/policy/model.h"

namespace optgym {

// Feeds a model's inputs from a session's observations, by name. docs/policies.md has the rules. It
// keeps no reference to the model or the spec, and never changes once it is bound.
class Inputs {
 public:
  // Refuses an input that `env` can't feed.
  static Result<Inputs> Bind(const Model& model, const EnvSpec& env);

  // `step` counts the policy's own actions.
  Result<std::vector<Floats>> Gather(CompilationSession& session, int64_t step) const;

 private:
  struct Feed {
    std::string observation;  // Empty for the step.
    int label = -1;           // The position of one entry of an array.
    std::string part;         // Of a graph.
  };

  static Result<Feed> Find(const Model::Input& input, const EnvSpec& env);
  static Result<Floats> Extract(const Feed& feed, const Observation& observation);

  std::vector<Feed> feeds_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ENV_POLICY_INPUTS_H_
