#include "service/daemon/episode/history.h"

#include "catch2/catch_test_macros.hpp"

namespace optgym {
namespace {

TEST_CASE("A history of a million steps is freed, but for the part that a fork shares") {
  const auto step = std::make_shared<const Transition>();
  const History::Ptr shared = std::make_shared<const History>(nullptr, step);
  History::Ptr history = shared;
  for (int i = 0; i < 1'000'000; ++i) history = std::make_shared<const History>(history, step);
  history.reset();
  CHECK(step.use_count() == 2);
}

}  // namespace
}  // namespace optgym
