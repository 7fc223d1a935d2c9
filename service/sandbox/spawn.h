#ifndef OPTGYM_SERVICE_SANDBOX_SPAWN_H_
#define OPTGYM_SERVICE_SANDBOX_SPAWN_H_

#include <string>
#include <vector>

#include "service/base/files/files.h"

namespace optgym {

// Runs the user's own command as the user, so with no sandbox. Gives its status as a shell would.
// With `log`, all that it prints goes into that file.
Result<int> Spawn(std::vector<std::string> words, const fs::path& log = {});

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SANDBOX_SPAWN_H_
