#ifndef OPTGYM_SERVICE_DAEMON_API_COMPILERGYM_CPU_INFO_H_
#define OPTGYM_SERVICE_DAEMON_API_COMPILERGYM_CPU_INFO_H_

#include <string>

namespace optgym::compilergym {

// The observation CpuInfo, as JSON.
const std::string& CpuInfo();

}  // namespace optgym::compilergym

#endif  // OPTGYM_SERVICE_DAEMON_API_COMPILERGYM_CPU_INFO_H_
