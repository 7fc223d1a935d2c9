#ifndef OPTGYM_SERVICE_RPC_COMPILERGYM_COMMANDS_H_
#define OPTGYM_SERVICE_RPC_COMPILERGYM_COMMANDS_H_

#include <stop_token>

#include "service/rpc/compilergym/programs.h"
#include "service/runner/checked_run.h"

namespace optgym::compilergym {

// A folder in which a benchmark's shell commands build and run one state of it, in the sandbox.
// Its methods block.
class Workshop {
 public:
  // `readable` are folders that the commands may read.
  Workshop(const Core& core, const cg::BenchmarkDynamicConfig& commands,
           const std::vector<fs::path>& readable, std::stop_token stop)
      : core_(core), commands_(commands), readable_(readable), stop_(std::move(stop)) {}

  // Call first. Gives the seconds that it took.
  Result<double> Build(const std::string& bitcode);

  Result<int64_t> TextSize() const;
  Result<std::vector<double>> Time(Rounds rounds) const;

 private:
  Result<Outcome> Shell(const std::string& script, Command command) const;
  Result<double> Run(const cg::Command& given, Command command) const;
  Status CheckFiles(const google::protobuf::RepeatedPtrField<std::string>& names,
                    const std::string& problem) const;

  const Core& core_;
  const cg::BenchmarkDynamicConfig& commands_;
  const std::vector<fs::path>& readable_;
  const std::stop_token stop_;
  std::shared_ptr<TempFolder> folder_;
};

}  // namespace optgym::compilergym

#endif  // OPTGYM_SERVICE_RPC_COMPILERGYM_COMMANDS_H_
