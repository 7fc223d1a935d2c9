#include "service/env/fiber.h"

#include <catch2/catch_test_macros.hpp>
#include <string>

namespace optgym {
namespace {

TEST_CASE("A fiber runs only between Resume and Yield") {
  std::string order;
  Fiber* self = nullptr;
  Fiber fiber([&] {
    order += "a";
    self->Yield();
    order += "c";
  });
  self = &fiber;
  CHECK(order.empty());
  fiber.Resume();
  order += "b";
  CHECK_FALSE(fiber.done());
  fiber.Resume();
  CHECK(order == "abc");
  CHECK(fiber.done());
}

}  // namespace
}  // namespace optgym
