#ifndef OPTGYM_SERVICE_SESSION_LIMITS_H_
#define OPTGYM_SERVICE_SESSION_LIMITS_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "service/env/error.h"

namespace optgym {

// The cores that this process may use.
int64_t Cores();

struct Limits {
#define OPTGYM_LIMIT(name, standard, least, description) int64_t name = standard;
#include "service/session/limits.def"
#undef OPTGYM_LIMIT

  // By their flags' names, as in "cache-mb".
  std::map<std::string, int64_t> ByName() const;
  Status Validate() const;
};

// Refuses `amount` of `what` if it is over `limit`, which `flag` sets.
Status CheckLimit(std::string_view what, int64_t amount, int64_t limit, std::string_view flag);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SESSION_LIMITS_H_
