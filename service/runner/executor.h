#ifndef OPTGYM_SERVICE_RUNNER_EXECUTOR_H_
#define OPTGYM_SERVICE_RUNNER_EXECUTOR_H_

#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "service/runner/output_filter.h"
#include "service/runner/sandbox.h"

namespace optgym {

struct LinkSettings {
  std::vector<std::string> libraries;
  bool cxx = false;
  bool complete = false;  // Otherwise symbols may stay undefined, as in a library.
  std::string sanitizer;  // The one that the object was instrumented for, or "".
  bool trusted = false;   // See Command.
  bool position_independent = true;
};

struct Executable {
  std::shared_ptr<TempFolder> folder;
  double link_seconds = 0;
  bool for_host = true;
  bool sanitized = false;
  bool trusted = false;

  fs::path path() const { return folder->path() / "program"; }
};

// How to run a program.
struct Job {
  std::vector<std::string> args;
  std::string input;
  fs::path root;
  std::vector<std::string> files;  // Copied from the root into the program's folder.
  std::optional<std::string> expected_output;
  OutputFilter filter;
  std::chrono::milliseconds timeout{};
  int core = -1;
};

struct Run {
  Outcome outcome;
  std::string files;  // A digest of its folder afterwards.
  std::optional<int64_t> counted_cost;
};

// Links and runs programs in the sandbox. Thread-safe; its methods block.
class Executor {
 public:
  struct Bounds {
    std::chrono::milliseconds link_timeout;
    int64_t memory_bytes;
    int64_t output_bytes;
  };

  Executor(const Sandbox& sandbox, const ScratchSpace& scratch, Bounds bounds)
      : sandbox_(sandbox), scratch_(scratch), bounds_(bounds) {}

  // As stock clang does. An object for another machine is linked alone, without any library.
  Result<Executable> Link(const std::string& object, const LinkSettings& settings,
                          const std::stop_token& stop) const;
  // The `text` column of llvm-size.
  Result<int64_t> TextSize(const Executable& program, const std::stop_token& stop) const;
  // Each run gets a new folder.
  Result<Run> Execute(const Executable& program, const Job& job, const std::stop_token& stop) const;

  const Sandbox& sandbox() const { return sandbox_; }
  const ScratchSpace& scratch() const { return scratch_; }

 private:
  Result<Outcome> RunTool(std::vector<std::string> argv, const Executable& program,
                          const std::stop_token& stop) const;

  const Sandbox& sandbox_;
  const ScratchSpace& scratch_;
  const Bounds bounds_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_RUNNER_EXECUTOR_H_
