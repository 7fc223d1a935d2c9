#ifndef OPTGYM_SERVICE_SANDBOX_PROCESS_H_
#define OPTGYM_SERVICE_SANDBOX_PROCESS_H_

#include <stop_token>

#include "service/sandbox/sandbox.h"

namespace optgym {

// Runs a command that leads to optgym-launch, within its time and output, and collects the outcome.
Result<Outcome> RunLaunched(const Command& command, const std::stop_token& stop);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SANDBOX_PROCESS_H_
