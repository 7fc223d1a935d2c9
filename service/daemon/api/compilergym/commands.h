#ifndef OPTGYM_SERVICE_DAEMON_API_COMPILERGYM_COMMANDS_H_
#define OPTGYM_SERVICE_DAEMON_API_COMPILERGYM_COMMANDS_H_

#include <stop_token>

#include "service/daemon/api/compilergym/programs.h"
#include "service/daemon/api/compilergym/resources.h"
#include "service/daemon/measure/checked_run.h"

namespace optgym::compilergym {

// Runs a benchmark's shell commands in the sandbox, to build and run one state of it. It owns the
// folder that they work in, and borrows `resources`, `commands` and `readable`. For one thread,
// outside the Loop, since its methods block.
class CommandRunner {
 public:
  // `readable` are folders that the commands may read.
  CommandRunner(const Resources& resources, const cg::BenchmarkDynamicConfig& commands,
                const std::vector<fs::path>& readable, std::stop_token stop)
      : resources_(resources), commands_(commands), readable_(readable), stop_(std::move(stop)) {}

  // Call first. Gives the seconds that it took.
  Result<double> Build(const std::string& bitcode);

  Result<int64_t> TextSize() const;
  Result<std::vector<double>> Time(Rounds rounds) const;

 private:
  Result<Outcome> Shell(const std::string& script, Command command) const;
  Result<double> Run(const cg::Command& given, Command command) const;
  Status CheckFiles(const google::protobuf::RepeatedPtrField<std::string>& names,
                    const std::string& problem) const;

  const Resources& resources_;
  const cg::BenchmarkDynamicConfig& commands_;
  const std::vector<fs::path>& readable_;
  const std::stop_token stop_;
  std::shared_ptr<TempFolder> folder_;
};

}  // namespace optgym::compilergym

#endif  // OPTGYM_SERVICE_DAEMON_API_COMPILERGYM_COMMANDS_H_
