#include "client/cli/datasets_list.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "service/datasets/catalog/published.h"
#include "service/datasets/install/debian.h"

namespace optgym {
namespace {

struct Row {
  std::string state;
  std::string description;
  std::array<std::string, 1 + kSplits.size()> counts = {"-", "-", "-", "-"};
};

Row RowOf(const Result<std::shared_ptr<const Dataset>>& dataset, bool built_in) {
  if (!dataset.ok()) return {"unreadable", dataset.error().message};
  Dataset::Summary summary = (*dataset)->Summarize();
  if ((*dataset)->endless()) return {"endless", summary.description};
  Row row{built_in ? "built-in" : "installed", summary.description};
  row.counts[0] = absl::StrCat(summary.Total());
  for (size_t i = 0; i < kSplits.size(); ++i) {
    row.counts[i + 1] = absl::StrCat(summary.counts[std::string(kSplits[i])]);
  }
  return row;
}

}  // namespace

Status PrintDatasets(const Catalog& catalog, const Installation& installation) {
  std::map<std::string, Row> rows;
  for (const Published& each : PublishedDatasets()) {
    rows[each.name] = {"available", each.description};
  }
  for (const std::string_view name : kDebianDatasets) {
    OPTGYM_ASSIGN(const std::string description, DescribeDebian(installation, name));
    rows[std::string(name)] = {"available", description};
  }
  for (const std::string& name : catalog.Names()) {
    rows[name] = RowOf(catalog.FindDataset(name), catalog.IsBuiltIn(name));
  }
  int width = 0;
  for (const auto& [name, row] : rows) width = std::max(width, static_cast<int>(name.size()));
  const auto print = [&](const std::string& name, const Row& row) {
    absl::PrintF("%-*s  %-10s %8s %8s %10s %6s  %s\n", width, name, row.state, row.counts[0],
                 row.counts[1], row.counts[2], row.counts[3], row.description);
  };
  print("DATASET", {"STATE", "DESCRIPTION", {"PROGRAMS", "TRAIN", "VALIDATION", "TEST"}});
  for (const bool available : {false, true}) {
    for (const auto& [name, row] : rows) {
      if ((row.state == "available") == available) print(name, row);
    }
  }
  return {};
}

Status PrintBenchmarks(const Catalog& catalog, const std::string& dataset, const std::string& split,
                       uint64_t limit) {
  if (limit == 0) {
    const auto found = catalog.FindDataset(dataset);
    limit = found.ok() && (*found)->endless() ? 1000 : UINT64_MAX;
  }
  Catalog::Page page;
  do {
    const auto size = static_cast<int32_t>(std::min<uint64_t>(limit, 10'000));
    OPTGYM_ASSIGN(page, catalog.List(dataset, split, page.next_token, size));
    for (const std::string& name : page.names) absl::PrintF("%s\n", name);
    limit -= page.names.size();
  } while (limit > 0 && !page.next_token.empty());
  return {};
}

}  // namespace optgym
