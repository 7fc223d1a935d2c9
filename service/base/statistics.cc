#include "service/base/statistics.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace optgym {

double Median(std::vector<double> values) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Interval MedianRatio(const std::vector<double>& a, const std::vector<double>& b) {
  std::vector<double> ratios(a.size());
  std::ranges::transform(a, b, ratios.begin(), std::divides());
  std::ranges::sort(ratios);
  Interval interval{Median(ratios), 0, std::numeric_limits<double>::infinity()};
  // The true median is below the k-th least ratio if at most k ratios are below it.
  const auto n = static_cast<double>(ratios.size());
  double exactly_k = std::pow(0.5, n);
  double at_most_k = exactly_k;
  for (size_t k = 0; at_most_k <= 0.025; ++k) {
    interval.low = ratios[k];
    interval.high = ratios[ratios.size() - 1 - k];
    exactly_k *= (n - static_cast<double>(k)) / static_cast<double>(k + 1);
    at_most_k += exactly_k;
  }
  return interval;
}

}  // namespace optgym
