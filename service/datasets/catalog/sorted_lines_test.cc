#include "service/datasets/catalog/sorted_lines.h"

#include <catch2/catch_test_macros.hpp>
#include <map>
#include <string>

namespace optgym {
namespace {

TEST_CASE("SortedLines finds what a sorted map finds, whatever the lines' lengths") {
  std::map<std::string, std::string> entries;
  for (size_t count = 0; count < 40; ++count) {
    std::string text;
    for (const auto& [key, value] : entries) text += key + "\t" + value + "\n";
    for (int probe = 0; probe < 120; ++probe) {
      const SortedLines found(text, std::to_string(probe));
      const auto expected = entries.lower_bound(std::to_string(probe));
      REQUIRE(found.done() == (expected == entries.end()));
      if (found.done()) continue;
      REQUIRE(found.key() == expected->first);
      REQUIRE(found.value() == expected->second);
    }
    entries[std::to_string(count * 37 % 101)] = std::string(count * count % 97, 'v');
  }
}

TEST_CASE("SortedLines ends on a text that was cut short") {
  SortedLines lines("a\t1\nb", "b");
  CHECK(lines.key() == "b");
  CHECK(lines.value().empty());
  lines.Next();
  CHECK(lines.done());
}

}  // namespace

}  // namespace optgym
