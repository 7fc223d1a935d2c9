#include "service/datasets/import/words.h"

#include <catch2/catch_test_macros.hpp>

namespace optgym {
namespace {

using Words = std::vector<std::string>;

TEST_CASE("SplitWords follows the shell's quotes") {
  CHECK(*SplitWords("  a\tb\r\nc ") == Words{"a", "b", "c"});
  CHECK(*SplitWords(R"(-DA=\"x\ y\" -I"a b"/c '' 'it''s')") ==
        Words{"-DA=\"x y\"", "-Ia b/c", "", "its"});
  CHECK(*SplitWords(R"("-DA=\"\n\"" '\"' "'")") == Words{R"(-DA="\n")", R"(\")", "'"});
  CHECK(*SplitWords("a \\\n b\\\r\nc") == Words{"a", "bc"});
}

TEST_CASE("SplitWords expands nothing") {
  CHECK(*SplitWords("$HOME `id` *.c ; ~") == Words{"$HOME", "`id`", "*.c", ";", "~"});
}

TEST_CASE("SplitWords refuses an open quote") { CHECK_FALSE(SplitWords("a 'b").ok()); }

TEST_CASE("ReadMakeRule undoes clang's escapes") {
  CHECK(ReadMakeRule("x: /a\\ b/c.c /d$$.h \\\n  /e\\#:f.h\n") ==
        Words{"/a b/c.c", "/d$.h", "/e#:f.h"});
}

}  // namespace

}  // namespace optgym
