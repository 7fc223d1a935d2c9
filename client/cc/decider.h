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

// What deciders are to make of a module.
struct Commission {
  Part part;
  Program program;      // Its one file is overwritten.
  Options options;      // Each environment gets those that it has.
  std::string product;  // The last decider's: Object, Assembly or Bitcode.
};
struct Product {
  std::string bytes;
  Options settings;     // With Bitcode: those that are left for the code generator.
  bool warned = false;  // Whether LLVM had a warning, which nobody has printed.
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

  // Whether it promises a result that is no larger than clang's. It must then generate the code.
  virtual bool KeepsTheSmaller() const { return false; }

  // Plays on the commission's program, under the settings that `product` has, and replaces
  // `product` with the observation `wanted`.
  virtual Status Make(LocalBackend& backend, const Commission& commission,
                      const std::string& wanted, Product& product);

  void Warn(const Part& part, const std::string& what) const;

  std::string name;  // For messages.
  const ServedEnv* env = nullptr;
  Options options;
  std::string compiler_version;  // The one that it was made with, if that is known.

 protected:
  // Takes the episode that `backend` has opened for `part` to its end.
  virtual Status Play(LocalBackend& backend, const Part& part) = 0;

  // Starts an episode of `in`, with `own` options and those of the commission's that it has.
  Status Open(LocalBackend& backend, const ServedEnv& in, const Commission& commission, Options own,
              const Options& settings) const;
};

// Puts an ONNX model in `folder`, which is one of a backend's, and gives its name there.
Result<std::string> AddModel(const std::string& bytes, const fs::path& folder);

Result<std::unique_ptr<Decider>> SequencesDecider(const LocalBackend& backend,
                                                  const Sequences& sequences);

// `file` is an ONNX model, and `folder` is as for AddModel.
Result<std::unique_ptr<Decider>> ModelDecider(LocalBackend& backend, const fs::path& file,
                                              const fs::path& folder);

// `address` serves optgym.v1.Policy.
Result<std::unique_ptr<Decider>> ServerDecider(const LocalBackend& backend,
                                               const std::string& address);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_DECIDER_H_
