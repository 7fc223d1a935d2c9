#ifndef OPTGYM_SERVICE_ENV_COMPILATION_SESSION_H_
#define OPTGYM_SERVICE_ENV_COMPILATION_SESSION_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "service/env/error.h"
#include "service/env/observation.h"
#include "service/env/spaces.h"
#include "service/env/state.h"

namespace optgym {

// What a stock tool needs to meet a crash again.
struct Reproducer {
  static constexpr const char* kInput = "input.bc";
  std::string input;
  std::vector<std::string> command;  // It reads the file kInput.
};

// One compilation in progress: all that a backend implements.
//
// It lives in a single-threaded process that is copied with fork(), so it needs no copying or
// locking, and must start no thread. It must be deterministic. It may crash, hang or be left broken
// by an error: the process is then dropped, and the episode replayed in another.
class CompilationSession {
 public:
  virtual ~CompilationSession() = default;

  // Takes a legal action. Returns its recipe, the text with which a stock tool does the same, or
  // "" if there is none.
  virtual Result<std::string> Apply(const Action& action) = 0;

  // Fails if the actions since the last call left the program invalid. `verify` is false when they
  // are a replay, and known to be sound.
  virtual Result<State> CurrentState(bool verify) = 0;

  // Computes an observation whose source is kSession, kScratch or kFinal. Follows CurrentState.
  virtual Result<Observation> Observe(std::string_view name) = 0;

  // A hint that all remaining actions will be the default ones, so that it need not stop for them.
  virtual void Hurry() {}

  // For a crash in `action`, or without one in an observation. Nothing if no stock tool does that.
  virtual std::optional<Reproducer> Reproduce(const std::optional<Action>& /*action*/) {
    return std::nullopt;
  }
};

// What a program's compiler flags ask of the code generator, where its IR does not record that.
struct CodegenFlags {
  bool function_sections = false;
  bool data_sections = false;
  bool fuse_floats = false;  // -ffp-contract=fast.
  bool tls_descriptors = false;
  std::string cpu;       // Empty for the target's generic one.
  std::string features;  // As in "+avx2,-x87".
};

// A benchmark, as LLVM IR files to be linked.
struct Program {
  struct File {
    std::string name;  // For messages.
    std::string path;
  };
  std::vector<File> files;
  bool from_source = false;  // All came from clang, for the session's `level` and `target`.
  bool for_build = false;    // It is a file of a real build, in which `optnone` must stay.
  CodegenFlags codegen;
};

// A kind of episode. Both functions get every option of the spec, with defaults filled in.
struct Environment {
  EnvSpec spec;
  std::function<Result<std::unique_ptr<CompilationSession>>(const Program&, const Options&)> open;
  // Only for an environment whose options change its action list.
  std::function<Result<std::vector<ActionSpec>>(const Options&)> actions;
};

// Names what the process is doing, for the error if it dies now. `text` must stay valid.
void SetActivity(std::string_view text);
std::string_view Activity();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ENV_COMPILATION_SESSION_H_
