#include "client/cc/understood_flags.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace optgym {
namespace {

enum class Reach : uint8_t { kAlways, kIfClangGenerates, kIfClangOptimises };

struct Row {
  bool Matches(std::string_view flag) const {
    return any_ending ? flag.starts_with(name) : flag == name;
  }
  bool Reaches(Stage replaced) const {
    return reach == Reach::kAlways ||
           (reach == Reach::kIfClangGenerates) == (replaced == Stage::kOptimiser);
  }

  Reach reach;
  std::string_view name;
  bool any_ending;
  bool takes_value;
};

std::vector<Row> ReadTable() {
  std::vector<Row> rows;
  const auto add = [&](Reach reach, std::string_view flags) {
    for (std::string_view name : absl::StrSplit(flags, ' ')) {
      const bool any_ending = absl::ConsumeSuffix(&name, "*");
      const bool takes_value = absl::ConsumeSuffix(&name, "@");
      rows.push_back({reach, name, any_ending, takes_value});
    }
  };
#define OPTGYM_FLAGS(reach, flags) add(Reach::reach, flags);
#include "client/cc/understood_flags.def"
#undef OPTGYM_FLAGS
  return rows;
}

}  // namespace

std::vector<std::string> NotUnderstood(const std::vector<std::string>& flags, Stage stage) {
  static const auto& table = *new auto(ReadTable());
  std::vector<std::string> unknown;
  for (size_t i = 0; i < flags.size(); ++i) {
    const std::string& flag = flags[i];
    const auto row =
        std::ranges::find_if(table, [&](const Row& each) { return each.Matches(flag); });
    if (row == table.end() || !row->Reaches(stage)) unknown.push_back(flag);
    if (row != table.end() && row->takes_value) ++i;
  }
  return unknown;
}

}  // namespace optgym
