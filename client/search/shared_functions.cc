#include "client/search/shared_functions.h"

#include "absl/strings/str_split.h"
#include "client/search/judge.h"

namespace optgym::search {
namespace {

constexpr int kCalleeColumn = 1;  // Of CallSites.
constexpr int kIsMergedColumn = 5;

FunctionSet MergedCallees(Judge& judge) {
  const std::string& sites = judge.goal().hints.sites();
  const auto start = judge.Observe({}, {kFunctionNames, sites});
  if (!start.ok()) return {};
  const std::vector<std::string> names =
      absl::StrSplit(start->observations().at(kFunctionNames).text(), '\n');
  const v1::Ints& table = start->observations().at(sites).ints();
  FunctionSet merged;
  for (int at = 0; at < table.values_size(); at += table.shape(1)) {
    if (table.values(at + kIsMergedColumn) != 0)
      merged.insert(names.at(table.values(at + kCalleeColumn)));
  }
  return merged;
}

}  // namespace

FunctionSet SharedFunctions(const Connection& connection, const Goal& goal,
                            std::span<const Program> programs) {
  FunctionSet seen;
  FunctionSet shared;
  if (programs.size() < 2 || goal.hints.sites().empty()) return shared;
  for (const Program& program : programs) {
    Judge judge(connection, goal, program.benchmark);
    for (const std::string& name : MergedCallees(judge)) {
      if (!seen.insert(name).second) shared.insert(name);
    }
  }
  return shared;
}

}  // namespace optgym::search
