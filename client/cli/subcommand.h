#ifndef OPTGYM_CLIENT_CLI_SUBCOMMAND_H_
#define OPTGYM_CLIENT_CLI_SUBCOMMAND_H_

#include <string>
#include <vector>

#include "absl/flags/declare.h"
#include "service/env/error.h"

ABSL_DECLARE_FLAG(std::string, data_dir);
ABSL_DECLARE_FLAG(bool, json);

namespace optgym {

// One of `optgym`'s subcommands.
struct Subcommand {
  std::string name;
  std::string arguments;  // For its usage line. Empty if it takes none.
  std::string summary;
  // It takes the flags that this file defines, and `shared_flags`. With no file, it reads its own.
  std::string file;
  std::vector<std::string> shared_flags;
  Status (*run)(const std::vector<std::string>& arguments);
};

Subcommand ServeCommand();
Subcommand StatusCommand();
Subcommand SearchCommand();
Subcommand DemoCommand();
Subcommand CcCommand();
Subcommand CxxCommand();
Subcommand ShowCommand();
Subcommand DatasetsCommand();
Subcommand ReplayCommand();

// The words for `optgym serve` that stand for those with which CompilerGym's client starts a
// service.
std::vector<std::string> AsManagedService(const std::vector<std::string>& words);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CLI_SUBCOMMAND_H_
