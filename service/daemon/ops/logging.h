#ifndef OPTGYM_SERVICE_DAEMON_OPS_LOGGING_H_
#define OPTGYM_SERVICE_DAEMON_OPS_LOGGING_H_

#include <string>

#include "service/base/error.h"

namespace optgym {

// Takes the values of --log-level and --log-format.
Status SetUpLogging(const std::string& level, const std::string& format);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_OPS_LOGGING_H_
