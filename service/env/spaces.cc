#include "service/env/spaces.h"

#include <algorithm>

#include "service/base/check.h"
#include "service/env/program.h"

namespace optgym {

bool EnvSpec::Takes(std::string_view file) const {
  return std::ranges::count(endings, "*") > 0 || std::ranges::count(endings, EndingOf(file)) > 0;
}

const ObservationSpec& EnvSpec::ObservationNamed(std::string_view observation) const {
  const auto found = std::ranges::find(observations, observation, &ObservationSpec::name);
  OPTGYM_CHECK(found != observations.end());
  return *found;
}

}  // namespace optgym
