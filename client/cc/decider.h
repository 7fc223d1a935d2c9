#ifndef OPTGYM_CLIENT_CC_DECIDER_H_
#define OPTGYM_CLIENT_CC_DECIDER_H_

#include "client/cc/job.h"
#include "client/cc/local_backend.h"
#include "service/base/files/files.h"

namespace optgym {

// Takes the decisions of one environment in a build. It borrows `env` from the LocalBackend, which
// must outlive it. For one thread.
class Decider {
 public:
  virtual ~Decider() = default;

  // Whether it has anything to say about `job`. If not, the job is left to clang.
  virtual bool Covers(const DriverJob& /*job*/) const { return true; }

  // Whether it gives single functions settings for the code generator, which clang can't take.
  virtual bool SetsCodeByFunction(const DriverJob& /*job*/) const { return false; }

  // Takes the episode that `backend` has opened for `job` to its end.
  virtual Status Play(LocalBackend& backend, const DriverJob& job) = 0;

  void Warn(const DriverJob& job, const std::string& what) const;

  std::string name;  // For messages.
  const ServedEnv* env = nullptr;
  Options options;
};

// `policy` is an ONNX file, a file of Sequences, or a shipped model's name. `folders` are those
// that `backend` was given: the shipped models', and one of our own.
Result<std::unique_ptr<Decider>> ModelDecider(LocalBackend& backend, const std::string& policy,
                                              const std::vector<std::string>& folders);

// `address` serves optgym.v1.Policy.
Result<std::unique_ptr<Decider>> ServerDecider(const LocalBackend& backend,
                                               const std::string& address);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_DECIDER_H_
