#include "service/base/statistics.h"

#include <cmath>
#include <random>

#include "catch2/catch_test_macros.hpp"

namespace optgym {
namespace {

TEST_CASE("The interval covers the true ratio as often as it claims, under skewed noise") {
  constexpr int kTrials = 4000;
  std::mt19937 chance(1);  // NOLINT(bugprone-random-generator-seed)
  std::lognormal_distribution<double> noise;
  for (const size_t pairs : {6, 9, 30}) {
    int covered = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      std::vector<double> a(pairs);
      std::vector<double> b(pairs);
      for (double& seconds : a) seconds = 2 * noise(chance);
      for (double& seconds : b) seconds = noise(chance);
      const Interval ratio = MedianRatio(a, b);
      covered += ratio.low <= 2 && 2 <= ratio.high ? 1 : 0;
    }
    CHECK(covered >= 0.945 * kTrials);
    CHECK(covered <= 0.98 * kTrials);
  }
}

TEST_CASE("Too few pairs give an estimate, but no bounds") {
  const Interval ratio = MedianRatio({1, 2, 3, 4}, {1, 1, 1, 1});
  CHECK(ratio.estimate == 2.5);
  CHECK(ratio.low == 0);
  CHECK(std::isinf(ratio.high));
}

}  // namespace
}  // namespace optgym
