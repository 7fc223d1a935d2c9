#ifndef OPTGYM_SERVICE_ENV_BLANK_H_
#define OPTGYM_SERVICE_ENV_BLANK_H_

#include <optional>

#include "service/env/spaces.h"

namespace optgym {

// If `name` is one of `specs`: zeros, or nothing, in its type and shape. For an observation of a
// decision, while there is no such decision.
std::optional<Observation> Blank(const std::vector<ObservationSpec>& specs, std::string_view name);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ENV_BLANK_H_
