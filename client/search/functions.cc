#include "client/search/functions.h"

#include <cxxabi.h>

#include <map>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace optgym::search {
namespace {

constexpr size_t kMostDetails = 5;

// Each function's row. Its first entry is the total.
using Rows = std::map<std::string, std::vector<double>>;

Result<Rows> RowsOf(Judge& judge, const Moves& moves, const v1::ObservationSpace& table) {
  OPTGYM_ASSIGN(const auto end, judge.Observe(moves, {kFunctionNames, table.name()}));
  const v1::Observation& held = end.observations().at(table.name());
  std::vector<double> values(held.floats().values().begin(), held.floats().values().end());
  values.insert(values.end(), held.ints().values().begin(), held.ints().values().end());
  const int columns = std::max(table.labels_size(), 1);
  Rows rows;
  auto next = values.begin();
  for (const std::string_view name :
       absl::StrSplit(end.observations().at(kFunctionNames).text(), '\n')) {
    if (values.end() - next < columns) break;
    rows[std::string(name)] = {next, next + columns};
    next += columns;
  }
  return rows;
}

std::string Demangled(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> text(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                             : nullptr,
      std::free);
  return text ? text.get() : name;
}

std::string Detail(const std::vector<double>& before, const std::vector<double>& after,
                   const v1::ObservationSpace& table) {
  std::multimap<double, std::string, std::greater<>> moves;
  for (int i = 1; i < table.labels_size(); ++i) {
    const double move = after[i] - before[i];
    if (move == 0 || table.labels(i).starts_with("Total")) continue;
    moves.emplace(std::abs(move),
                  absl::StrFormat("%+g %s", move, absl::StripSuffix(table.labels(i), "Count")));
  }
  std::vector<std::string> parts;
  for (const auto& [size, text] : moves) {
    if (parts.size() < kMostDetails) parts.push_back(text);
  }
  return absl::StrJoin(parts, ", ");
}

}  // namespace

Result<std::vector<FunctionChange>> CompareFunctions(Judge& judge, const Moves& before,
                                                     const Moves& after) {
  std::vector<FunctionChange> changes;
  const auto& observations = judge.goal().env.observations();
  const auto table = std::ranges::find(observations, judge.goal().hints.function_table(),
                                       &v1::ObservationSpace::name);
  if (table == observations.end()) return changes;
  OPTGYM_ASSIGN(Rows old_rows, RowsOf(judge, before, *table));
  OPTGYM_ASSIGN(Rows new_rows, RowsOf(judge, after, *table));
  for (const auto& [name, row] : new_rows) old_rows.try_emplace(name, row.size());
  for (const auto& [name, old_row] : old_rows) {
    const std::vector<double>& row = new_rows.try_emplace(name, old_row.size()).first->second;
    std::string detail = Detail(old_row, row, *table);
    if (!detail.empty() || row[0] != old_row[0])
      changes.push_back({Demangled(name), old_row[0], row[0], std::move(detail)});
  }
  std::ranges::stable_sort(changes, {},
                           [](const FunctionChange& each) { return each.after - each.before; });
  return changes;
}

}  // namespace optgym::search
