#ifndef OPTGYM_SERVICE_ENV_DIVISOR_H_
#define OPTGYM_SERVICE_ENV_DIVISOR_H_

#include <algorithm>

namespace optgym {

// What a reward against a baseline is divided by: the baseline's gain, so that a total of 1 equals
// the baseline. A gain under a twentieth of the start's cost is no scale, as it would blow every
// reward up. The divisor is then the start's cost itself.
inline double GainDivisor(double start, double baseline) {
  const double gain = start - baseline;
  return std::max(gain * 20 >= start ? gain : start, 1.0);
}

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ENV_DIVISOR_H_
