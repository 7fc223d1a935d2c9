#ifndef OPTGYM_SERVICE_BASE_STATISTICS_H_
#define OPTGYM_SERVICE_BASE_STATISTICS_H_

#include <vector>

namespace optgym {

// 0 for no values.
double Median(std::vector<double> values);

struct Interval {
  double estimate;
  double low;
  double high;
};

// The median of a[i] / b[i], with the sign test's confidence interval of at least 95%. That assumes
// nothing of the noise but that pairs are independent. Under six pairs, it is from 0 to infinity.
Interval MedianRatio(const std::vector<double>& a, const std::vector<double>& b);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BASE_STATISTICS_H_
