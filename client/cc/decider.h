#ifndef OPTGYM_CLIENT_CC_DECIDER_H_
#define OPTGYM_CLIENT_CC_DECIDER_H_

#include "client/cc/local_backend.h"
#include "client/cc/sequences.h"
#include "service/base/files/files.h"

namespace optgym {

// What one episode of a build is for.
struct Part {
  std::string name;  // A source file's path, or the output of a link.
  bool is_link = false;
  bool is_for_lto = false;  // A source file whose code will be generated at the link.
};

// Takes the decisions of one environment in a build. It borrows `env` from the LocalBackend, which
// must outlive it. For one thread.
class Decider {
 public:
  virtual ~Decider() = default;

  // Whether it gives single functions settings for the code generator, which clang can't take.
  virtual bool SetsCodeByFunction(const Part& /*part*/) const { return false; }

  // Whether it looks at the program between its actions. See Program::unwatched.
  virtual bool Watches() const { return true; }

  // Takes the episode that `backend` has opened for `part` to its end.
  virtual Status Play(LocalBackend& backend, const Part& part) = 0;

  void Warn(const Part& part, const std::string& what) const;

  std::string name;  // For messages.
  const ServedEnv* env = nullptr;
  Options options;
  std::string compiler_version;  // The one that it was made with, if that is known.
};

Result<std::unique_ptr<Decider>> SequencesDecider(const LocalBackend& backend,
                                                  const Sequences& sequences);

// `policy` is an ONNX file, or a shipped model's name. `folders` are those
// that `backend` was given: the shipped models', and one of our own.
Result<std::unique_ptr<Decider>> ModelDecider(LocalBackend& backend, const std::string& policy,
                                              const std::vector<std::string>& folders);

// `address` serves optgym.v1.Policy.
Result<std::unique_ptr<Decider>> ServerDecider(const LocalBackend& backend,
                                               const std::string& address);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_DECIDER_H_
