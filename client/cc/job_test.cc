#include "client/cc/job.h"

#include <catch2/catch_test_macros.hpp>

namespace optgym {
namespace {

TEST_CASE("A job keeps spaces, quotes and dollars in its words") {
  const auto job = DriverJob::Read(
      R"( "clang" "-cc1" "-emit-obj" "-O2" "-Os" "-o" "a b.o" "-x" "c" "\$\"q\\.c")");
  REQUIRE(job);
  CHECK(job->Compiles());
  CHECK(job->output() == "a b.o");
  CHECK(job->source() == R"($"q\.c)");
  CHECK(job->level() == "Os");
}

TEST_CASE("Links, preprocessing and the driver's other lines are not compilations") {
  CHECK(!DriverJob::Read("Target: x86_64"));
  CHECK(!DriverJob::Read(R"( "ld" "-S" "-o" "a.out")")->Compiles());
  CHECK(!DriverJob::Read(R"( "clang" "-cc1" "-E" "-x" "c" "a.c")")->Compiles());
}

}  // namespace
}  // namespace optgym
