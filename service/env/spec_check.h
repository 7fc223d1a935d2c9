#ifndef OPTGYM_SERVICE_ENV_SPEC_CHECK_H_
#define OPTGYM_SERVICE_ENV_SPEC_CHECK_H_

#include <string>
#include <string_view>
#include <vector>

#include "service/base/error.h"
#include "service/env/spaces.h"

namespace optgym {

// Checks `given` against `specs`, and fills in the defaults. `kind` is "option" or "parameter".
Result<Options> CompleteValues(const std::vector<OptionSpec>& specs, const Options& given,
                               std::string_view kind);

// Fails with BAD_BACKEND, and a message that names the first mistake. The daemon serves only specs
// that pass, and so can rely on every name in them.
Status CheckSpec(const EnvSpec& spec);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ENV_SPEC_CHECK_H_
