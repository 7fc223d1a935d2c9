#include "service/base/names.h"

#include "catch2/catch_test_macros.hpp"

namespace optgym {
namespace {

TEST_CASE("A near name is suggested, whatever its letter case") {
  CHECK(UnknownName("pass", "MEM2REGS", {"gvn", "mem2reg"}, "") ==
        R"(unknown pass "MEM2REGS"; did you mean "mem2reg"?)");
}

TEST_CASE("With no near name, a short list is given, and otherwise the help") {
  CHECK(UnknownName("level", "fast", {"Oz", "O3"}, "") ==
        R"(unknown level "fast"; choose from "Oz", "O3")");
  CHECK(UnknownName("pass", "fast", {"a", "b", "c", "d", "e", "f", "g"}, "ask") ==
        R"(unknown pass "fast"; ask)");
}

TEST_CASE("A long text is quoted in part") { CHECK(Quote(std::string(100'000, 'x')).size() < 300); }

TEST_CASE("A quoted text stays on its line of the log") { CHECK(Quote("a\r\nb") == "\"a  b\""); }

}  // namespace
}  // namespace optgym
