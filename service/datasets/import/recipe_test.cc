#include "service/datasets/import/recipe.h"

#include <catch2/catch_test_macros.hpp>

#include "service/datasets/import/words.h"

namespace optgym {
namespace {

using Words = std::vector<std::string>;

Recipe Read(std::string_view command, const fs::path& file = "/p/a.c", bool cxx_driver = false) {
  return RecipeOf({.file = file,
                   .directory = "/p/build",
                   .words = *SplitWords(command),
                   .cxx_driver = cxx_driver});
}

TEST_CASE("A recipe keeps allowed flags, and names those that it drops") {
  const Recipe recipe = Read(
      "-D A=1 -Wp,-DB,-UC -O2 -Wall -MD -MF a.d -o a.o --std=c99 -fplugin=x.so -Xclang -DD "
      "-march=native -lm -c ../a.c");
  CHECK(recipe.flags == Words{"-DA=1", "-DB", "-UC", "-std=c99"});
  CHECK(recipe.libraries == Words{"m"});
  CHECK(recipe.dropped == Words{"-fplugin=x.so", "-Xclang -DD", "-march=native"});
}

TEST_CASE("Include folders become absolute, and keep their order of search") {
  Words includes;
  for (const auto& each : Read("-isystem ../vendor -I/usr/include -I. -iquote /q/").includes) {
    includes.push_back(each.option + each.path.native());
  }
  CHECK(includes == Words{"-idirafter/usr/include", "-I/p/build", "-iquote/q", "-I/p/vendor"});
}

TEST_CASE("The language comes from -x, the driver and the ending, in that order") {
  CHECK(Read("").language == Language::kC);
  CHECK(Read("", "/p/a.c", true).language == Language::kCxx);
  CHECK(Read("-x c", "/p/a.inc", true).language == Language::kC);
  CHECK_FALSE(Read("-x c++-header", "/p/a.cxx").language);
  CHECK_FALSE(Read("", "/p/a.S", true).language);
}

TEST_CASE("A standard applies only to its own language") {
  CHECK(Read("-std=c11 -std=gnu++17").flags == Words{"-std=c11"});
  CHECK(Read("-std=c11 -std=gnu++17", "/p/a.cc").flags == Words{"-std=gnu++17"});
}

}  // namespace

}  // namespace optgym
