#ifndef OPTGYM_CLIENT_CC_DRIVER_H_
#define OPTGYM_CLIENT_CC_DRIVER_H_

#include <string>
#include <vector>

#include "service/base/error.h"

namespace optgym {

// A command line of `optgym cc` or `optgym c++`.
struct BuildCommand {
  struct Policy {
    bool server = false;
    std::string where;  // A file, a shipped model's name, or an address.
  };
  bool cxx = false;
  std::vector<Policy> policies;
  std::vector<std::string> arguments;  // clang's.
};

// Does what clang would, with the policies' decisions. Gives clang's exit status.
Result<int> Drive(const BuildCommand& command);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_DRIVER_H_
