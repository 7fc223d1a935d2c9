#ifndef OPTGYM_CLIENT_CC_DECIDER_H_
#define OPTGYM_CLIENT_CC_DECIDER_H_

#include "client/cc/job.h"
#include "service/runner/files.h"
#include "service/session/solo.h"

namespace optgym {

// What takes the decisions of one environment in a build.
class Decider {
 public:
  virtual ~Decider() = default;

  // If not, the job is left to clang.
  virtual bool Covers(const DriverJob& /*job*/) const { return true; }

  // Takes the episode that `solo` has opened for `job` to its end.
  virtual Status Play(Solo& solo, const DriverJob& job) = 0;

  void Warn(const DriverJob& job, const std::string& what) const;

  std::string name;  // For messages.
  const Env* env = nullptr;
  Options options;
};

// `policy` is an ONNX file, a file of Sequences, or a shipped model's name. `folders` are those
// that `solo` was given: the shipped models', and one of our own.
Result<std::unique_ptr<Decider>> ModelDecider(Solo& solo, const std::string& policy,
                                              const std::vector<std::string>& folders);

// `address` serves optgym.v1.Policy.
Result<std::unique_ptr<Decider>> ServerDecider(const Solo& solo, const std::string& address);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_DECIDER_H_
